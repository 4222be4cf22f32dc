"""Each recorded timeline, played row by row as a server would see it. A case is played once for all its tests."""

from itertools import groupby

import pytest

from tests.support.playback import delete_namespace, expectation, judged_at, play, recorded


@pytest.fixture(scope="module", params=recorded())
def case(request):
    return request.param


@pytest.fixture(scope="module")
def played(case):
    return play(case).wait_until(judged_at(case))


def test_timers_and_staleness_alone_reach_the_same_verdict_in_one_incident(case, played):
    assert played.cause in expectation(case)["cause"]
    alarmed = [report.verdict is not None for report in played.reports]
    assert sum(now and not before for before, now in zip([False, *alarmed], alarmed, strict=False)) <= 1
    if wanted := expectation(case).get("causes_over_time"):
        assert [cause for cause, _ in groupby(r.verdict and r.verdict.cause for r in played.reports)] == wanted
    if "healthy-" in case and "retry-gets-past" not in case:
        assert len(played.reports) > 3
        assert not any(alarmed)
        assert {report.state for report in played.reports}.isdisjoint({"stalled", "failing", "failed"})


@pytest.mark.parametrize("announced", [True, False])
def test_the_answer_outlives_the_namespace(played, announced):
    player = played.fork()
    before, count = player.report, len(player.reports)
    after = delete_namespace(player, announced).report
    assert {r.verdict and r.verdict.cause for r in player.reports[count:]} == {before.verdict and before.verdict.cause}
    assert after.verdict == before.verdict
    if before.state in ("failed", "succeeded"):
        assert (after.last_state, after.state) == (None, before.state)
    else:
        assert (after.last_state, after.state) == (before.state, "failed" if before.verdict else "deleted")
    assert after.deleted_at and player.evaluations[-1].closed and after.gpus == 0

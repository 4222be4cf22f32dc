"""Jobs with no launcher: the culprit does not depend on clocks, and the words fit the job."""

import re

import pytest
from msgspec.structs import replace

from dashboard.model.observations import LogCursor, LogLines, LogStatus
from tests.support.cases import INPUTS, diagnose, moved, rewritten, unstamped
from tests.support.playback import CASES, observations, play

RECORDED = sorted(path.name for path in CASES.glob("torchrun-*"))


def blame(report):
    verdict = report.verdict
    return verdict and (verdict.cause, verdict.culprit_ranks, verdict.culprit_pods)


@pytest.mark.parametrize("case", RECORDED)
def test_the_culprit_is_the_same_without_timestamps(case, tmp_path):
    assert blame(rewritten(case, tmp_path, unstamped)) == blame(diagnose(f"{case}/snapshot"))


@pytest.mark.parametrize("case", [*RECORDED, "torch-late-node-name-gone", "torch-lightning-pod-signalled"])
def test_the_culprit_is_the_same_when_lines_are_filled_with_spaces(case, tmp_path):
    report = rewritten(case, tmp_path, lambda pod, lines: [f"{line}   " for line in lines])
    assert blame(report) == blame(diagnose(f"{case}/snapshot"))


@pytest.mark.parametrize("seconds", [-600, -20, 20, 600])
@pytest.mark.parametrize("case", [case for case in RECORDED if not re.search("two-errors|every-rank|healthy", case)])
def test_the_culprit_is_the_same_when_a_clock_is_wrong(case, seconds, tmp_path):
    def shifted(pod, lines):
        return [moved(line, seconds * ("master" in pod)) for line in lines]

    report = rewritten(case, tmp_path, shifted)
    if case == "torchrun-wrong-port" and abs(seconds) == 600:
        # With no statuses to correct a clock by, these are the very logs of a pod that came late.
        assert report.verdict.summary.startswith("By the pods' clocks")
    else:
        assert blame(report) == blame(diagnose(f"{case}/snapshot"))


@pytest.mark.parametrize("name", [name for name in INPUTS if re.match("torch|pytorchjob|jobset|indexed", name)])
def test_nothing_speaks_of_a_launcher(name):
    report = diagnose(name)
    verdict = [report.verdict.summary, *report.verdict.advice] if report.verdict else []
    assert [
        text for text in (*verdict, *(note.text for note in report.notes)) if re.search("launcher|mpirun", text)
    ] == []


def test_an_error_before_a_resize_does_not_return_when_the_job_falls_silent():
    player = play("pytorchjob-elastic-resized").wait(240)
    assert (player.report.state, player.cause, len(player.report.attempts)) == ("running", None, 3)


def with_the_culprit_unfollowed(*, live):
    """Up to the last line, with worker 1's log as that of worker 0, which a budget of two leaves out; and that log."""
    swap = {"vit-worker-0": "vit-worker-1", "vit-worker-1": "vit-worker-0"}
    seen, withheld = [], []
    items = observations("pytorchjob-rank-exception")
    for item in items[: max(index for index, item in enumerate(items) if isinstance(item, LogLines)) + 1]:
        if isinstance(item, LogLines):
            stream = replace(item.stream, pod=swap.get(item.stream.pod, item.stream.pod))
            item = replace(item, stream=stream, cursor=LogCursor("", "", 0) if live else None)
        unfollowed = isinstance(item, LogLines | LogStatus) and item.stream.pod == "vit-worker-0"
        (withheld if unfollowed else seen).append(item)
    player = play("pytorchjob-rank-exception", seen, followed_pods=2).wait(15)
    return player, [replace(item, at=player.now) for item in withheld if isinstance(item, LogLines)]


def test_victims_make_no_verdict_while_the_culprits_log_is_being_fetched():
    player, tail = with_the_culprit_unfollowed(live=True)
    assert (player.report.state, player.cause) == ("unknown", None)
    assert "fetching-logs" in [note.id for note in player.report.notes]
    assert "vit-worker-0" in [want.stream.pod for want in player.evaluations[-1].logs]
    player.feed(tail)
    assert (player.cause, player.report.verdict.culprit_pods) == ("application-error", ["vit-worker-0"])


def test_victims_speak_if_that_log_never_comes():
    assert with_the_culprit_unfollowed(live=True)[0].wait(60).cause == "network"
    assert with_the_culprit_unfollowed(live=False)[0].cause == "network"

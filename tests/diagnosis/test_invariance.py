"""What must change no verdict: repeats, a relist, noise, the cut of chunks, and a restart."""

import functools

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dashboard.diagnosis.tracker import Tracker
from dashboard.model.observations import LogLines, LogStatus, ObjectChanged
from dashboard.settings.diagnosis import DiagnosisSettings
from tests.support import playback
from tests.support.playback import Player, expectation, judged_at, recorded

cases = st.sampled_from(recorded())
randoms = st.randoms(use_true_random=False)
NOISE = [
    "[1,0]<stderr>:[w-0:00041] Read -1, expected 131072, errno = 1",
    "UserWarning: The given NumPy array is not writable",
    "w-0:38:38 [0] NCCL INFO Channel 00 : 0[1e0] -> 1[1e0] via P2P/IPC",
    "E cuda_dnn.cc:9261] Unable to register cuDNN factory",
    '{"level": "info", "error": null}',
    "",
]


@functools.cache
def observations(case):
    return tuple(playback.observations(case))


def gist(report):
    verdict = report.verdict
    return report.state, verdict and (verdict.cause, verdict.culprit_ranks, verdict.culprit_pods)


def outcome(case, items):
    tracker = Tracker(DiagnosisSettings())
    for item in items:
        tracker.apply(item)
    reports = (tracker.evaluate(uid, judged_at(case)).report for uid in tracker.job_uids())
    return next(gist(report) for report in reports if report.name == expectation(case)["job"])


@functools.cache
def undisturbed(case):
    return outcome(case, observations(case))


@given(cases, randoms)
def test_repeated_observations(case, random):
    items = [copy for item in observations(case) for copy in [item] * random.choice([1, 1, 2, 3])]
    assert outcome(case, items) == undisturbed(case)


@given(cases, st.floats(0, 1), randoms)
def test_a_relist_is_no_news(case, share, random):
    items = observations(case)
    cut = max(int(len(items) * share), 1)
    tracker, current = Tracker(DiagnosisSettings()), {}
    for item in items[:cut]:
        tracker.apply(item)
        if isinstance(item, ObjectChanged):
            current[item.object.metadata.uid] = item
    relist = [replace(item, at=items[cut - 1].at) for item in current.values() if not item.deleted]
    random.shuffle(relist)
    assert [filed for item in relist for filed in tracker.apply(item)] == []
    assert outcome(case, [*items[:cut], *relist, *items[cut:]]) == undisturbed(case)


@given(cases, randoms)
def test_noise_lines(case, random):
    items = []
    for item in observations(case):
        items.append(item)
        if isinstance(item, LogLines) and "launcher" in item.stream.pod and random.random() < 0.2:
            stamp = item.data.partition(b" ")[0]
            items.append(replace(item, data=b"%s %s\n" % (stamp, random.choice(NOISE).encode())))
    assert outcome(case, items) == undisturbed(case)


@given(cases, randoms)
def test_where_chunks_are_cut(case, random):
    items = []
    for item in observations(case):
        last = items[-1] if items else None
        joinable = isinstance(item, LogLines) and isinstance(last, LogLines) and last.stream == item.stream
        if joinable and random.random() < 0.8:
            items[-1] = replace(item, data=last.data + item.data)
        else:
            items.append(item)
    assert outcome(case, items) == undisturbed(case)


@given(cases, randoms)
def test_each_kind_of_object_may_run_ahead_of_the_others(case, random):
    items = list(observations(case))
    kinds = sorted({item.object.kind for item in items if isinstance(item, ObjectChanged)})
    random.shuffle(kinds)
    items.sort(key=lambda item: kinds.index(item.object.kind) if isinstance(item, ObjectChanged) else len(kinds))
    assert outcome(case, items) == undisturbed(case)


@given(cases, st.floats(0, 1))
def test_saved_facts_carry_on_after_a_restart(case, share):
    items = observations(case)
    cut = int(len(items) * share)
    # A source that starts again lists what there is, and says anew which logs it follows.
    nodes = [item for item in items[:cut] if isinstance(item, ObjectChanged) and item.object.kind == "Node"][-1:]
    following = [item for item in items[:cut] if isinstance(item, LogStatus)][-1:]
    player = Player(expectation(case)["job"]).feed(items[:cut]).restart().feed([*nodes, *following, *items[cut:]])
    assert gist(player.wait_until(judged_at(case)).report) == undisturbed(case)

"""Logs, from a stand-in kubelet through the real API server."""

import math
import re
import time
from datetime import timedelta

import pytest

from dashboard.model.units import utcnow
from dashboard.settings.cluster import ClusterSettings
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.inventory import Inventory
from dashboard.sources.cluster.logs.reader import TAIL_LINES
from dashboard.sources.cluster.logs.runs import OtherRun, RunFinder
from tests.support.mpijobs import MpiJob
from tests.support.watching import Watching, want_of

pytestmark = pytest.mark.cluster


@pytest.fixture
def job(bare, namespace, kubelet):
    return MpiJob(bare, namespace, "train", workers=1, kubelet=kubelet).start()


@pytest.fixture
def pod(job):
    return job.launcher


@pytest.fixture
def watching(proxy, namespace, job):
    with Watching(proxy.kubeconfig, namespace, grace=60) as running:
        yield running


def test_a_log_is_read_from_its_first_line_to_its_last(watching, pod):
    pod.print(b"\x1b[31mred\x1b[0m \xff\npassword=hunter2hunter2\n")
    watching.want(want := want_of(pod))
    assert watching.text(want) == ["red \ufffd", "password=[redacted]"]
    pod.print("live\n")
    watching.until(lambda: "live" in watching.text(want))
    assert [chunk.live for chunk in watching.chunks(want)][-2:] == [False, True]
    pod.print("no newline")
    pod.finish(0, phase="Succeeded")
    watching.until(lambda: watching.states(want) == ["following", "ended"])
    assert watching.text(want)[2:] == ["live", "no newline"]
    assert {chunk.cursor.container_id for chunk in watching.chunks(want)} == {pod.container_id}


def test_an_empty_log_is_followed_and_ends(watching, pod):
    watching.want(want := want_of(pod))
    assert watching.states(want) == ["following"]
    pod.finish(1)
    watching.until(lambda: watching.states(want) == ["following", "ended"])
    assert watching.chunks(want) == []


def test_breaks_lose_and_double_nothing_though_stamps_repeat_and_step_back(watching, proxy, pod):
    watching.want(want := want_of(pod))
    start, printed = utcnow(), []
    for turn, offset in enumerate([0, 0, 2, -1, 2, 2, 1.5, 9]):
        printed.extend(["same", f"turn {turn}", "same"])
        moment = start + timedelta(seconds=offset)
        pod.print("\n".join(printed[-3:]) + "\nhalf", at=moment)
        watching.until(lambda: len(watching.text(want)) >= len(printed))
        proxy.cut("/log")
        pod.print(" a line\n", at=moment)
        printed.append("half a line")
    watching.until(lambda: len(watching.text(want)) >= len(printed))
    assert (watching.text(want), watching.states(want)) == (printed, ["following"])


def test_a_restart_resumes_from_the_cursor(bare, namespace, kubelet, pod):
    moment = utcnow()
    pod.print("a\nb\n", at=moment)
    with Watching(bare.kubeconfig, namespace) as first:
        first.want(want := want_of(pod))
    pod.print("b\nc\n", at=moment)
    kubelet.requests.clear()
    with Watching(bare.kubeconfig, namespace) as second:
        second.want(want_of(pod, cursor=first.chunks(want)[-1].cursor))
        assert second.text(want) == ["b", "c"]
        assert all("sinceTime" in query for _, query in kubelet.requests)


def test_a_rotation_is_told_only_if_it_may_have_cost_lines(watching, proxy, pod):
    watching.want(want := want_of(pod))
    pod.print("one\n")
    pod.log.rotate()
    pod.print("two\n")
    watching.until(lambda: watching.text(want) == ["one", "two"])
    assert [status.reason for status in watching.statuses(want)] == [""]
    fault = proxy.refuse("/log", 503, times=math.inf)
    proxy.freeze("/log")
    proxy.cut("/log")
    pod.print("lost\n")
    pod.log.rotate()
    pod.print("three\n")
    fault.left = 0
    watching.until(lambda: "rotated" in watching.statuses(want)[-1].reason)
    assert watching.text(want) == ["one", "two", "three"]


def test_lines_flow_again_after_resuming_on_a_freshly_rotated_file(watching, proxy, kubelet, pod):
    pod.print("one\n")
    watching.want(want := want_of(pod))
    pod.log.rotate()
    proxy.cut("/log")
    watching.until(lambda: "rotated" in watching.statuses(want)[-1].reason)
    pod.print("two\n")
    watching.until(lambda: watching.text(want) == ["one", "two"])


@pytest.mark.parametrize("fault", ["half-open", "clock set back"])
def test_false_silence_is_found_out(proxy, namespace, pod, fault):
    pod.print("one\n")
    with Watching(proxy.kubeconfig, namespace, quiet=0.2, grace=60) as watching:
        watching.want(want := want_of(pod))
        if fault == "half-open":
            assert proxy.freeze("follow=true")
        pod.print("two\n", at=utcnow() - timedelta(minutes=10 * (fault != "half-open")))
        watching.until(lambda: len(watching.text(want)) > 1)
        pod.print("three\n")
        watching.until(lambda: "three" in watching.text(want))
        assert watching.text(want) == ["one", "two", "three"]


def test_true_silence_costs_no_reconnect(proxy, namespace, kubelet, pod):
    pod.print("one\n")
    with Watching(proxy.kubeconfig, namespace, quiet=0.05) as watching:
        watching.want(want_of(pod))
        watching.until(lambda: sum("tailLines" in query for _, query in kubelet.requests) >= 3)
        assert sum("follow" in query for _, query in kubelet.requests) == 1


def piece(first):
    """As containerd passes on a line that has no end: 16 KiB, cut in the middle of a frame."""
    frames = "".join(
        f"\r  9%|#  | {step}/9000 [10:00<99:00,  6.00s/it]".ljust(64) for step in range(first, first + 256)
    )
    return frames[:-40]


def shown_steps(watching, want):
    lines = [status for status in watching.statuses(want) if status.open_line]
    return [(status.redrawn, int(re.findall(r"(\d+)/9000", status.open_line)[-1])) for status in lines]


def test_a_bar_with_no_newline_shows_its_last_whole_frame_at_first_sight_and_as_it_grows(watching, pod):
    pod.print(piece(0))
    watching.want(want := want_of(pod))
    for part in (piece(256)[:5000], piece(256)[5000:]):
        pod.print(part)
        time.sleep(0.2)
    watching.until(lambda: shown_steps(watching, want)[-1:] == [(True, 510)])
    assert (shown_steps(watching, want)[0], watching.chunks(want)) == ((False, 254), [])


def test_a_dead_connection_to_a_bar_is_reopened_and_a_live_one_is_not(proxy, namespace, kubelet, pod):
    pod.print(piece(0))
    pod.print(piece(256))
    # A stream that takes longer than `quiet` to repeat the bar is rightly taken for dead.
    with Watching(proxy.kubeconfig, namespace, quiet=1.5, grace=60) as watching:
        watching.want(want := want_of(pod))
        watching.until(lambda: sum("tailLines" in query for _, query in kubelet.requests) >= 2)
        assert sum("follow" in query for _, query in kubelet.requests) == 1
        assert proxy.freeze("follow=true")
        pod.print(piece(512))
        watching.until(lambda: shown_steps(watching, want)[-1][1] == 766)


@pytest.mark.parametrize("printed", ["", "one\n"])
def test_a_kubelet_that_cannot_follow_is_named_and_asked_ever_less_often(bare, namespace, kubelet, pod, printed):
    kubelet.out_of_watchers = True
    if printed:
        pod.print(printed)
    with Watching(bare.kubeconfig, namespace, grace=1, first_retry=0.2, last_retry=2) as watching:
        watching.want(want := want_of(pod))
        watching.until(lambda: "fs.inotify.max_user_instances" in watching.statuses(want)[-1].reason)
        assert watching.states(want) == ["following", "interrupted"]
        assert sum("follow" in query for _, query in kubelet.requests) < 8
        kubelet.out_of_watchers = False
        pod.print("two\n")
        watching.until(lambda: watching.states(want)[-1] == "following")
        assert watching.text(want) == [*printed.split(), "two"]


def test_each_run_of_a_crash_loop_gets_its_own_lines(watching, pod):
    wants = []
    for run in range(3):
        wants.append(want_of(pod))
        pod.print(f"run {run}\n")
        pod.finish(1)
        pod.back_off()
        if run < 2:
            pod.start()
    # While it backs off, the kubelet serves the last run alone.
    watching.want(*wants)
    assert [watching.states(want) for want in wants] == [["unavailable"], ["unavailable"], ["ended"]]
    assert [watching.text(want) for want in wants] == [[], [], ["run 2"]]


def test_a_stale_watch_does_not_mix_up_two_runs(watching, proxy, pod):
    watching.until(lambda: proxy.freeze("/pods.*mpi-operator.*watch="))
    first = want_of(pod)
    pod.print("first\n")
    pod.finish(1)
    pod.start()
    pod.print("second\n")
    watching.want(first, second := want_of(pod))
    assert (watching.text(first), watching.states(first)) == (["first"], ["ended"])
    assert (watching.text(second), watching.states(second)) == (["second"], ["following"])


def test_a_kubelet_ahead_of_the_api_server_does_not_mix_up_two_runs(proxy, namespace, kubelet, pod):
    first = want_of(pod)
    pod.print("first\n")
    pod.finish(1)
    pod.start(publish=False)
    pod.print("second\n", at=utcnow() + timedelta(seconds=10))
    with Watching(proxy.kubeconfig, namespace, grace=0, first_retry=2, last_retry=2) as watching:
        watching.want(first)
        pod.publish()
        watching.until(lambda: watching.states(first)[-1] == "ended")
        assert watching.text(first) == ["first"]


async def test_an_answer_that_began_before_a_restart_is_kept_only_if_it_is_surely_older(bare, pod):
    pod.finish(1)
    async with Client(ClusterSettings(kubeconfig=str(bare.kubeconfig))) as client:
        finder = RunFinder(want_of(pod), client, Inventory(None, ()))
        run = await finder.find(ask=True)
        pod.start()
        await finder.confirm(run, run.times.started_at - timedelta(seconds=0.5))
        with pytest.raises(OtherRun):
            await finder.confirm(run, utcnow())


def test_the_end_of_a_stream_is_not_the_end_of_the_run(watching, kubelet, pod):
    watching.want(want := want_of(pod))
    pod.end_log()
    watching.until(lambda: sum("follow" in query for _, query in kubelet.requests) >= 2)
    pod.print("late\n")
    watching.until(lambda: watching.text(want) == ["late"])
    assert watching.states(want) == ["following"]


def test_the_kubelets_apology_is_not_the_jobs_output(watching, pod):
    pod.finish(1)
    pod.log.removed = True
    watching.want(want := want_of(pod))
    assert (watching.chunks(want), watching.states(want)) == ([], ["unavailable"])
    assert "unable to retrieve" in watching.statuses(want)[0].reason


def test_a_log_whose_pod_is_deleted_is_drained_though_no_longer_wanted(bare, watching, pod):
    watching.want(want := want_of(pod))
    bare.delete(pod.path)
    watching.until(watching.deletions)
    watching.want()
    pod.print("last\nwords")
    pod.end_log()
    watching.until(lambda: watching.states(want) == ["following", "ended"])
    assert watching.text(want) == ["last", "words"]


def test_a_log_that_is_no_longer_wanted_is_let_go_and_can_be_taken_up_again(bare, namespace, pod):
    pod.print("one\n")
    with Watching(bare.kubeconfig, namespace, linger=0.1) as watching:
        watching.want(want := want_of(pod))
        watching.want()
        watching.until(lambda: watching.states(want) == ["following", "interrupted"])
        pod.print("two\n")
        watching.want(want)
        assert watching.text(want) == ["one", "two"]


def test_a_tail_is_read_once_for_each_reason(watching, kubelet, job):
    (worker,) = job.workers
    worker.print("".join(f"{number}\n" for number in range(1000)))
    for _ in range(2):
        watching.want(want := want_of(worker, follow=False, reason="stuck"))
    assert watching.text(want) == [str(number) for number in range(1000 - TAIL_LINES, 1000)]
    assert len(kubelet.requests) == 1
    worker.print("more\n", at=utcnow() + timedelta(seconds=0.1))
    worker.finish(1, phase="Failed")
    watching.until(lambda: any(found.status.phase == "Failed" for found in watching.objects("Pod")))
    watching.want(want_of(worker, follow=False, reason="failed"))
    assert watching.text(want)[TAIL_LINES:] == ["more"]
    assert watching.states(want) == ["interrupted", "ended"]


def test_a_flood_is_passed_on_whole_in_bounded_chunks(watching, pod):
    watching.want(want := want_of(pod))
    for batch in range(100):
        pod.print("".join(f"step {batch * 1000 + number}\n" for number in range(1000)))
    pod.finish(0)
    watching.until(lambda: "ended" in watching.states(want))
    assert watching.text(want) == [f"step {number}" for number in range(100_000)]
    assert max(len(chunk.data) for chunk in watching.chunks(want)) < 2**21

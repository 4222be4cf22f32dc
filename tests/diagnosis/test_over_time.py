"""What only a watcher can get right or wrong: holds, silence, blindness, clocks, and the end of a job."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from dashboard.model.access import Viewer, for_viewer
from dashboard.model.job import Job
from dashboard.model.objects import Pod
from dashboard.model.observations import LogLines, LogStatus, ObjectChanged, WatchHealth
from tests.support.logs import stamp
from tests.support.playback import Player, delete_namespace, observations, play


class Running(Player):
    """A recorded healthy job, to which a test adds what happens next."""

    def __init__(self, edit=lambda item: item, **settings):
        super().__init__("resnet", **settings)
        items = [edit(item) for item in observations("healthy-running")]
        self.stream = next(item.stream for item in items if isinstance(item, LogStatus))
        self.feed(items)

    def prints(self, *lines, after=1, skew=0):
        at = self.now + timedelta(seconds=after)
        printed = at + timedelta(seconds=skew)
        data = "".join(f"{stamp(printed, i)} {line}\n" for i, line in enumerate(lines)).encode()
        return self.feed([LogLines(at, self.stream, data, live=True)])

    def log_is(self, state):
        return self.feed([LogStatus(self.now, self.stream, state)])

    @property
    def ever_alarmed(self):
        return any(report.verdict for report in self.reports)


def annotated(value):
    def edit(item):
        if isinstance(item, ObjectChanged) and isinstance(item.object, Job):
            item.object.metadata.annotations = {"rankwatch/stall-after": value}
        return item

    return edit


def test_silence_becomes_a_hang_at_the_floor_and_output_clears_it():
    job = Running(stall_after=60)
    assert job.wait(55).cause is None
    assert (job.wait(10).cause, job.report.state, job.report.verdict.confidence) == ("hang", "stalled", "likely")
    assert {rank.state for rank in job.report.ranks} == {"stalled"}
    assert (job.prints("step 99 loss 0.1").cause, job.report.state) == (None, "running")


def test_a_pause_that_the_job_came_back_from_is_no_verdict_the_next_time():
    job = Running().wait(3600).prints("step 99 loss 0.1")
    assert job.wait(2 * 3600).cause is None
    assert job.wait(3600).cause == "hang"


@pytest.mark.parametrize(
    ("value", "after_an_hour", "after_a_day"), [("4h", None, "hang"), ("off", None, None), ("soon", "hang", "hang")]
)
def test_the_annotation_overrides_the_floor(value, after_an_hour, after_a_day):
    job = Running(annotated(value))
    assert (job.wait(3600).cause, job.wait(86400).cause) == (after_an_hour, after_a_day)


def test_time_when_the_log_was_out_of_sight_is_not_silence():
    job = Running().log_is("interrupted").wait(7200)
    assert not job.ever_alarmed
    assert job.log_is("following").cause == "hang"


def test_a_restart_neither_raises_nor_clears_a_hang():
    for silent_for, cause in ((10, None), (1000, "hang")):
        job = blind_for_two_hours(Running().wait(silent_for).restart())
        assert job.cause == cause
        assert "gap" in [note.id for note in job.report.notes]


def blind_for_two_hours(job):
    lost = WatchHealth(job.now, "*", lost=True, reason="rankwatch was not running.")
    return job.feed([lost, replace(lost, at=job.now + timedelta(hours=2), lost=False)])


def test_restarts_after_which_the_log_is_never_read_again_raise_no_hang():
    job = blind_for_two_hours(Running().restart()).wait(7200)
    assert not blind_for_two_hours(job.restart()).wait(7200).ever_alarmed
    assert job.log_is("following").cause == "hang"


def test_time_asleep_is_no_silence_until_the_log_has_been_read_anew():
    """The log's connection died in the sleep, and nothing has noticed yet."""
    assert not blind_for_two_hours(Running()).wait(10).log_is("interrupted").wait(7200).ever_alarmed
    job = blind_for_two_hours(Running(stall_after=900))
    assert not job.wait(800).ever_alarmed
    assert job.wait(200).cause == "hang"


@pytest.mark.parametrize("skew", [-600, 600])
def test_a_wrong_node_clock_neither_raises_nor_delays_a_hang(skew):
    job = Running(stall_after=1600).prints("step 98", skew=skew).prints("step 99", skew=skew)
    assert not job.wait(1590).ever_alarmed
    assert job.wait(20).cause == "hang"


def test_a_moving_progress_bar_is_not_silence():
    job = Running(stall_after=60)
    for _ in range(10):
        job.feed([LogStatus(job.now + timedelta(seconds=30), job.stream, "following", redrawn=True)])
    assert not job.ever_alarmed
    assert job.wait(61).cause == "hang"


def test_a_caught_exception_is_a_note_and_an_uncaught_one_a_verdict():
    error = ["[1,2]<stderr>:Traceback (most recent call last):", "[1,2]<stderr>:TimeoutError: slow bucket"]
    job = Running().prints(*error).prints("step 20 loss 0.1", after=15)
    assert not job.wait(600).ever_alarmed
    assert "error-logged" in [note.id for note in job.report.notes]
    job = Running().prints(*error).wait(40)
    assert (job.cause, job.report.state) == ("application-error", "failing")
    assert [rank.state for rank in job.report.ranks] == ["stalled", "stalled", "failed", "stalled"]


def test_a_fatal_line_gives_its_verdict_at_once_and_hides_its_text_from_those_without_the_right():
    job = Running().prints("KeyError: 'salary'", "MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD")
    assert job.report.verdict.summary == "Rank 3 on resnet-worker-1 raised KeyError: 'salary'."
    assert "salary" not in repr(for_viewer(job.reports[-1], Viewer(jobs=None)))


def test_the_launchers_own_report_stands_until_a_scripts_retry_has_lasted():
    job = Running().prints("mpirun noticed that process rank 1 with PID 9 on node resnet-worker-0 exited on signal 11.")
    causes = [job.prints(*(f"step {turn}{i} loss 2" for i in range(50)), after=6).cause for turn in range(5)]
    assert causes == ["crash", "crash", "crash", None, None]


def test_a_flood_of_errors_leaves_the_facts_small():
    job = Running()
    for turn in range(60):
        job.prints(*(f"[1,1]<stderr>:ValueError: row {turn} {i}" for i in range(20)), *["step 1 loss 2"] * 5, after=2)
    assert sum(map(len, next(iter(job.restart().saved.values())).values())) < 100_000


def test_a_rank_failure_holds_until_a_retry_has_outlived_it():
    reports = play("recorded-healthy-retry-gets-past").reports
    held = [report for report in reports if report.verdict and len(report.attempts) == 2]
    assert held and {report.state for report in held} == {"failing"}
    assert (reports[-1].verdict, reports[-1].attempts[0].verdict.cause) == (None, "application-error")


def test_early_retries_get_a_verdict_only_if_they_last():
    attempts = play("healthy-after-dns-retry").report.attempts
    assert [(a.too_early, a.verdict) for a in attempts] == [(True, None)] * 3 + [(False, None)]
    attempts = play("dns-never-resolves").wait(200).report.attempts
    assert {(a.too_early, a.verdict.cause) for a in attempts} == {(False, "dns")}


def test_the_same_failure_on_every_attempt_says_that_retrying_will_not_help():
    notes = {note.id: note.text for note in play("rank-segfault").report.notes}
    assert "retrying will not help" in notes["retries-fail-alike"]


def test_each_rank_goes_through_its_states_in_order():
    history = play("rank-killed-pods-gone").evaluations[-1].histories[0]
    states = {rank: [step.state for step in history.transitions if rank in step.ranks] for rank in (0, 2)}
    assert states == {0: ["pending", "waiting", "running", "aborted"], 2: ["pending", "waiting", "running", "failed"]}
    assert [step.at for step in history.transitions] == sorted(step.at for step in history.transitions)


def test_ranks_that_never_started_wait_only_while_their_pods_are_up():
    def states(player):
        return {rank.state for rank in player.report.ranks}

    assert states(play("indexed-job-port-unreachable")) == {"aborted"}
    retrying = play("ssh-permission-denied")
    assert states(retrying) == {"waiting"}
    assert states(delete_namespace(retrying, announced=True)) == {"aborted"}


def test_only_launchers_are_followed_until_another_container_is_under_suspicion():
    assert [(want.stream.container, want.follow) for want in Running().evaluations[-1].logs] == [("mpi-launcher", True)]
    tails = [want for want in play("launcher-init-stuck").wait(60).evaluations[-1].logs if not want.follow]
    assert [want.stream.container for want in tails] == ["wait-for-data"]


def test_a_job_made_again_under_its_name_starts_afresh():
    player = delete_namespace(play("rank-sigkill"), announced=False)
    old = player.report
    job = next(item.object for item in observations("rank-sigkill") if isinstance(getattr(item, "object", None), Job))
    again = replace(job, metadata=replace(job.metadata, uid="second", creation_timestamp=player.now))
    report = player.feed([ObjectChanged(player.now, again)]).report
    assert (report.uid, report.verdict, report.attempts) == ("second", None, [])
    assert player.tracker.evaluate(old.uid, player.now).report.verdict.culprit_ranks == [0]


def test_a_pod_of_a_launcher_job_that_was_made_again_waits_to_hear_whose_that_is():
    job, items = Running(), [item.object for item in observations("healthy-running") if isinstance(item, ObjectChanged)]
    batch = next(item for item in items if item.kind == "Job")
    pod = next(item for item in items if isinstance(item, Pod) and item.member.role == "launcher")
    owner = replace(pod.metadata.owner_references[0], uid="again")
    meta = replace(pod.metadata, name="later", uid="later", owner_references=(owner,), creation_timestamp=job.now)
    job.feed([ObjectChanged(job.now, replace(pod, metadata=meta))])
    assert "later" not in [one.name for one in job.report.pods]
    job.feed([ObjectChanged(job.now, replace(batch, metadata=replace(batch.metadata, uid="again")))])
    assert "later" in [one.name for one in job.report.pods]

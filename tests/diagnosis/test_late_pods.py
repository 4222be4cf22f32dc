"""A pod that came late, or was sent SIGTERM, is blamed only when the logs show the order of events."""

from itertools import groupby

import pytest

from tests.support.cases import moved, rewritten, unstamped
from tests.support.playback import CASES, play

SIGNALLED = "torch-lightning-pod-signalled"


@pytest.mark.parametrize("case", ["torch-late-node", "torch-late-node-name-gone", "torch-store-port-unreachable"])
def test_without_timestamps_a_late_pod_and_a_blocked_one_are_both_told(case, tmp_path):
    verdict = rewritten(case, tmp_path, unstamped).verdict
    assert (verdict.confidence, verdict.culprit_pods) == ("possible", [])
    assert "came late" in verdict.summary


def test_the_last_try_of_a_blocked_pod_is_not_taken_for_its_first(tmp_path):
    def tail(pod, lines):
        tries = [index for index, line in enumerate(lines) if "[c10d] The client socket has timed out" in line]
        return [moved(line, 20) for line in lines[tries[-1] :]] if tries else lines

    verdict = rewritten("torch-store-port-unreachable", tmp_path, tail).verdict
    assert (verdict.cause, verdict.culprit_pods) == ("network", [])


def test_a_host_that_runs_and_says_nothing_may_not_have_opened_its_store():
    verdicts = [report.verdict for report in play("indexed-job-late-host-script").reports if report.verdict]
    told = [key for key, _ in groupby((verdict.cause, verdict.confidence) for verdict in verdicts)]
    assert told == [("network", "possible"), ("launch-error", "likely")]


def test_a_name_that_was_missing_only_at_first_is_not_the_cause(tmp_path):
    def with_early_lookup(pod, lines):
        missing = (CASES / "torch-late-node-name-gone/snapshot/job-worker-1.log").read_text().partition("\n")[0]
        early = moved(f"{lines[0].split()[0]} {missing.partition(' ')[2]}", -10)
        return [early, *lines] if pod == "job-worker-1" else lines

    assert rewritten("torch-store-port-unreachable", tmp_path, with_early_lookup).verdict.cause == "network"


def with_signal(pod_with_it, seconds, more=()):
    def change(pod, lines):
        kept = [line for line in lines if "Received SIGTERM" not in line]
        signal = next(line for line in (CASES / SIGNALLED / "snapshot/job-worker-1.log").open() if "SIGTERM" in line)
        added = [moved(signal.rstrip(), each) for each in seconds] if pod in pod_with_it else []
        added += [moved(signal.split()[0] + f" step {n} loss 0.5", n) for n in more] if pod == "job-worker-0" else []
        return sorted([*kept, *added], key=lambda line: line.split()[0])

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        pytest.param(with_signal(["job-worker-1"], [0]), "killed", id="as recorded"),
        pytest.param(with_signal(["job-worker-1"], [45]), "hang", id="clean-up after the failure"),
        pytest.param(with_signal(["job-worker-1"], [-10, 0]), "hang", id="a data loader at each epoch's end"),
        pytest.param(with_signal(["job-worker-0", "job-worker-1"], [0]), "hang", id="several pods"),
        pytest.param(with_signal(["job-worker-1"], [-35], range(-30, 10)), "hang", id="the job worked on"),
    ],
)
def test_sigterm_is_the_cause_only_if_it_came_once_and_ended_the_work(change, cause, tmp_path):
    assert rewritten(SIGNALLED, tmp_path, change).verdict.cause == cause

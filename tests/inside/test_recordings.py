"""Exports of real MPI jobs, each with one injected fault, watched by `rankwatch serve --probe --stall-after 15`.

No OOM kill took place for `oom-counter-rises`: cgroup v2 files were mounted into the workers, and a rank raised the
counter in them before it sent itself SIGKILL.
"""

import gzip
from pathlib import Path

import pytest

from dashboard.diagnosis.tracker import Tracker
from dashboard.model.access import UNRESTRICTED, for_viewer
from dashboard.model.samples import ProbeSample
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.sources.files.saved import read_paths

RECORDINGS = Path(__file__).parent / "recordings"
EXPECTED = {
    "silent-hang-openmpi": ("hang", "likely", [1], "while the other ranks spin"),
    "silent-hang-mpich": ("hang", "likely", [1], "while the other ranks spin"),
    "hang-after-progress-openmpi": ("hang", "likely", [2], "while the other ranks spin"),
    "hang-after-progress-mpich": ("hang", "likely", [2], "while the other ranks spin"),
    "hang-gloo": ("hang", "likely", [2], "sleep in another call"),
    "stopped": ("hang", "confirmed", [1], "is stopped"),
    "stuck-in-io-intel": ("hang", "likely", [1], "stuck in I/O"),
    "gone-behind-wrapper": ("hang", "likely", [1], "is gone"),
    "healthy-and-quiet": ("hang", "possible", [], "no rank that stands out"),
    "sigkill-crash-loop": ("killed", "confirmed", [0], "did not rise"),
    "sigkill-last-attempt": ("killed", "confirmed", [1], "did not rise"),
    "oom-counter-rises": ("out-of-memory", "confirmed", [1], "for passing its 2Gi memory limit"),
    "no-sshd": ("ssh-unreachable", "confirmed", [], "no sshd listening"),
}


def reports(name):
    """The report after each look, and at the time of the export."""
    tracker, saved = Tracker(DiagnosisSettings(stall_after=15)), read_paths([RECORDINGS / f"{name}.jsonl.gz"])

    def report(now):
        (uid,) = tracker.job_uids()
        return for_viewer(tracker.evaluate(uid, now).report, UNRESTRICTED)

    for observation in saved:
        tracker.apply(observation)
        if isinstance(observation, ProbeSample):
            yield report(observation.at)
    yield report(saved.now)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_injected_fault_is_found_and_no_other_rank_is_ever_blamed(name):
    cause, confidence, ranks, words = EXPECTED[name]
    verdicts = [report.verdict for report in reports(name) if report.verdict]
    last = verdicts[-1]
    assert (last.cause, last.confidence, last.culprit_ranks) == (cause, confidence, ranks)
    assert words in last.summary
    assert {rank for verdict in verdicts for rank in verdict.culprit_ranks} == set(ranks)
    quotes = [item.quote for item in last.evidence if item.kind == "metric"]
    export = gzip.decompress((RECORDINGS / f"{name}.jsonl.gz").read_bytes()).decode()
    assert quotes
    assert [quote for quote in quotes if quote not in export] == []


def test_a_healthy_job_stays_clean_and_its_ranks_become_observed():
    *_, last = reports("healthy")
    assert (last.state, last.verdict, last.notes, last.placement) == ("running", None, [], "observed")
    assert [(rank.pod[-1], rank.basis) for rank in last.ranks] == [(pod, "observed") for pod in "0011"]

"""The cases' saved inputs, diagnosed as the command does.

A case's expected.json allows every defensible answer. `tests/cases/verdicts.txt` holds the one that is given, so that
no change goes unseen. `python -m tests.support.cases` writes it anew: read the difference before you commit it.
"""

from datetime import timedelta

import pytest

from dashboard.diagnosis.tracker import Tracker
from dashboard.model.access import UNRESTRICTED, for_viewer
from dashboard.model.units import parse_time
from dashboard.monitor.clock import Clock
from dashboard.monitor.driver import Driver
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.sources.files.saved import read_paths
from tests.support.playback import CASES, expectation, judged_at, thresholds

NAMES = sorted(path.parent.name for path in CASES.glob("*/expected.json"))
INPUTS = [f"{name}/snapshot" for name in NAMES if not expectation(name).get("timeline_only")]
INPUTS += sorted(str(path.relative_to(CASES)) for path in CASES.glob("*/timeline.jsonl.gz"))


def loaded(name, instead=None):
    """Reads one of INPUTS, and gives a function that evaluates it."""
    case = name.partition("/")[0]
    tracker, saved = (
        Tracker(DiagnosisSettings(**thresholds(case))),
        read_paths([instead or CASES / name], until=judged_at(case)),
    )
    driver = Driver(tracker, Clock(saved), on_fault=lambda: pytest.fail("an observation was left out"))
    driver.read(saved)

    def evaluate():
        reports = [driver.evaluate(uid).report for uid in tracker.job_uids()]
        (report,) = [r for r in reports if len(reports) == 1 or r.name == expectation(case)["job"]]
        return for_viewer(report, UNRESTRICTED)

    return evaluate


def diagnose(name):
    return loaded(name)()


def rewritten(case, folder, change):
    """The report on a case's logs, as `change` makes them from each pod's name and lines."""
    for log in (CASES / case / "snapshot").glob("*.log"):
        lines = log.read_bytes().decode().removesuffix("\n").split("\n")
        (folder / log.name).write_bytes("".join(f"{line}\n" for line in change(log.stem, lines)).encode())
    return loaded(f"{case}/snapshot", folder)()


def unstamped(pod, lines):
    return [line.partition(" ")[2] for line in lines]


def moved(line, seconds):
    stamp, text = line.split(" ", 1)
    return f"{parse_time(stamp) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S.%f}000Z {text}"


VERDICTS = CASES / "verdicts.txt"


def answer(name, report):
    verdict = report.verdict
    told = (verdict.cause, verdict.confidence, verdict.culprit_ranks, *verdict.culprit_pods[:8]) if verdict else ()
    return " ".join(map(str, (name, report.state, *told)))


if __name__ == "__main__":
    VERDICTS.write_text("".join(f"{answer(name, diagnose(name))}\n" for name in INPUTS))

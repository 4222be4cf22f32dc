"""A database of jobs that ended over the last weeks, written by the real recorder from real reports."""

import json
import uuid
from datetime import timedelta
from pathlib import Path

import msgspec

from benchmarks.rig.fleet import NAMESPACES
from benchmarks.rig.processes import run_command
from benchmarks.rig.releases import THIS
from dashboard.model.report import Report
from dashboard.model.units import utcnow
from dashboard.store.store import open_store
from tests.store.making import Writer

_CASES = Path(__file__).parents[2] / "tests/cases"
_ENDINGS = ("healthy-succeeded", "healthy-succeeded", "rank-killed-crashloop")
_SPAN, _LIFETIME = timedelta(days=60), timedelta(minutes=10)
_BATCH = 1000


def _pattern(case: str) -> bytes:
    _, output = run_command(THIS.command("diagnose", "--json", _CASES / case / "snapshot"))
    report = json.loads(output)["jobs"][0]
    state = "failed" if report["verdict"] else "succeeded"
    return msgspec.json.encode(report | {"state": state}).replace(report["name"].encode(), b"@NAME@")


def write_history(url: str, jobs: int) -> None:
    """They are called past-0, past-1 and so on. Every third one failed."""
    patterns, began = [_pattern(case) for case in _ENDINGS], utcnow() - _SPAN - _LIFETIME

    def report(number: int) -> Report:
        text = patterns[number % len(patterns)].replace(b"@NAME@", b"past-%d" % number)
        created = began + _SPAN * (number / jobs)
        return msgspec.structs.replace(
            msgspec.json.decode(text, type=Report),
            uid=str(uuid.uuid4()),
            namespace=NAMESPACES[number % len(NAMESPACES)],
            created_at=created,
            ended_at=created + _LIFETIME,
            deleted_at=created + _LIFETIME,
        )

    with open_store(url) as store:
        writer = Writer(store)
        for first in range(0, jobs, _BATCH):
            writer.reports(*map(report, range(first, min(first + _BATCH, jobs))), now=utcnow(), closed=True)

"""GPU-hours that jobs held while they could not use them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

import msgspec

from dashboard.model.report import JobState, Report
from dashboard.model.units import EPOCH

WASTING: tuple[JobState, ...] = ("stalled", "failing", "pending")
"""`pending` counts only with a verdict: an ordinary start-up is no waste."""

_HOUR = timedelta(hours=1)
_STEPS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60, 360, 1440, 10_080)]
_MOST_STEPS = 100
_QUICK_RELAPSE = timedelta(minutes=10)


class Spell(msgspec.Struct):
    """A time in which one job wasted the same GPUs for the same cause."""

    job_uid: str
    namespace: str
    cause: str
    gpus: float
    start: datetime
    end: datetime

    def hours(self, since: datetime, until: datetime) -> float:
        return self.gpus * max((min(self.end, until) - max(self.start, since)) / _HOUR, 0)


class WasteRow(msgspec.Struct):
    namespace: str
    cause: str
    gpu_hours: float
    jobs: int


class WasteStep(msgspec.Struct):
    start: datetime
    end: datetime
    gpu_hours: dict[str, float]
    """By cause."""


def rounded(hours: float) -> float:
    return round(hours, 6)


def by_cause_and_namespace(spells: Iterable[Spell], since: datetime, until: datetime) -> list[WasteRow]:
    """The largest first."""
    hours: dict[tuple[str, str], float] = defaultdict(float)
    jobs: dict[tuple[str, str], set[str]] = defaultdict(set)
    for spell in spells:
        if lost := spell.hours(since, until):
            hours[spell.namespace, spell.cause] += lost
            jobs[spell.namespace, spell.cause].add(spell.job_uid)
    rows = [WasteRow(*key, rounded(lost), len(jobs[key])) for key, lost in hours.items()]
    return sorted(rows, key=lambda row: (-row.gpu_hours, row.namespace, row.cause))


def over_time(spells: Iterable[Spell], since: datetime, until: datetime) -> list[WasteStep]:
    """In steps that begin at round times in UTC; the first and the last may be shorter."""
    length = until - since
    size = next((size for size in _STEPS if length <= size * _MOST_STEPS), length / _MOST_STEPS)
    origin = since - (since - EPOCH) % size
    starts = [origin + size * index for index in range(-((origin - until) // size))]
    steps = [WasteStep(max(start, since), min(start + size, until), {}) for start in starts]
    for spell in spells:
        for step in steps[max((spell.start - origin) // size, 0) : max((spell.end - origin) // size + 1, 0)]:
            if lost := spell.hours(step.start, step.end):
                step.gpu_hours[spell.cause] = step.gpu_hours.get(spell.cause, 0) + lost
    for step in steps:
        step.gpu_hours = {cause: rounded(lost) for cause, lost in sorted(step.gpu_hours.items())}
    return steps


def trouble_began(report: Report) -> datetime | None:
    """For a job whose past was not watched: the first of the failures that followed closely on one another."""
    if report.verdict is None or (began := report.verdict.since) is None:
        return None
    for attempt in reversed(report.attempts):
        if attempt.number > (report.verdict.attempt or 0):
            continue
        if not (attempt.verdict and attempt.verdict.since) or began - attempt.verdict.since > _QUICK_RELAPSE:
            break
        began = min(began, attempt.verdict.since)
    return began

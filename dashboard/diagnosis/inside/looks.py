"""Sorts the probe's looks by attempt and pod, and cites them.

A look's reason is `occasion/attempt/mark`, so it belongs to the attempt that asked for it whatever the clocks say.
"""

from collections import Counter
from datetime import datetime
from weakref import WeakKeyDictionary

import msgspec

from dashboard.diagnosis.lines import MAX_RANKS
from dashboard.diagnosis.runs import Run
from dashboard.diagnosis.scene import Scene
from dashboard.model.report import Evidence
from dashboard.model.samples import MetricSample, ProbeSample

Looks = dict[str, list[ProbeSample]]
"""By pod UID, oldest first."""

_SORTED: WeakKeyDictionary[Scene, dict[int, Looks]] = WeakKeyDictionary()
"""Several rules ask for every attempt's looks in one evaluation."""


def reason(occasion: str, run: Run, after: ProbeSample | None = None) -> str:
    """A reason is served once, so a further look names the one that it follows."""
    return f"{occasion}/{run.number}/{after.at.timestamp() if after else 0:.1f}"


def occasion_of(look: ProbeSample) -> str:
    return look.reason.partition("/")[0]


def looks_in(scene: Scene, run: Run) -> Looks:
    if scene not in _SORTED:
        by_attempt = _SORTED[scene] = {}
        for uid, samples in scene.facts.samples.items():
            for look in samples.probes if uid in scene.facts.pods else ():
                by_attempt.setdefault(_attempt_of(scene, look), {}).setdefault(uid, []).append(look)
    return _SORTED[scene].get(run.number, {})


def _attempt_of(scene: Scene, look: ProbeSample) -> int:
    match look.reason.split("/"):
        case [_, number, _] if number.isdecimal():
            return int(number[:9])
    return next((run.number for run in reversed(scene.attempts) if run.started_at and run.started_at <= look.began), 0)


def good_looks(scene: Scene, run: Run, since: datetime | None = None) -> Looks:
    """Those that worked, while the attempt ran."""
    end = run.stopped_at or run.ended_at

    def counts(look: ProbeSample) -> bool:
        return not look.problem and not (since and look.began < since) and not (end and look.at > end)

    return {uid: good for uid, looks in looks_in(scene, run).items() if (good := [*filter(counts, looks)])}


def seen_seats(scene: Scene, run: Run) -> dict[int, str]:
    """The host of each rank that the probe saw. A rank seen on two pods says nothing."""
    seats = {
        (process.rank, scene.facts.pods[uid].host)
        for uid, looks in looks_in(scene, run).items()
        for look in looks
        for process in look.ranks
        if 0 <= process.rank < MAX_RANKS
    }
    counts = Counter(rank for rank, _ in seats)
    return {rank: host for rank, host in seats if counts[rank] == 1}


def seen_ranks(scene: Scene, run: Run) -> set[int]:
    """The ranks that the last look into their pod found alive."""
    if is_nested(scene, run):
        return set()
    return {process.rank for looks in good_looks(scene, run).values() for process in looks[-1].ranks}


def is_nested(scene: Scene, run: Run) -> bool:
    """Under torchrun the report counts PyTorch's ranks, and the probe sees mpirun's."""
    return scene.launch.torchrun or any(
        hit.signature.startswith("torchrun-") for hit in (run.log.hits if run.log else ())
    )


def cite(sample: ProbeSample | MetricSample, part: msgspec.Struct, fields: str, text: str) -> Evidence:
    """Quotes neighbouring fields of a sample, or of a part of it, just as an export holds them."""
    quote = msgspec.json.encode({name: getattr(part, name) for name in fields.split()})[1:-1].decode()
    return Evidence("metric", sample.pod, sample.at, quote, text=text)

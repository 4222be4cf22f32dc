"""Sorts the probe's looks by attempt and pod, and cites them.

A look's reason is `occasion/attempt/mark`, so it belongs to the attempt that asked for it whatever the clocks say.
"""

from collections import Counter
from datetime import datetime

import msgspec
from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import shown
from dashboard.diagnosis.context.job import JobContext, derived
from dashboard.logtext.lines import MAX_RANKS
from dashboard.model.report import Evidence
from dashboard.model.samples import MetricSample, ProbeSample

Probes = dict[str, list[ProbeSample]]
"""By pod UID, oldest first."""


def probe_reason(occasion: str, run: AttemptFacts, after: ProbeSample | None = None) -> str:
    """A reason is served once, so a further look names the one that it follows."""
    return f"{occasion}/{run.number}/{after.at.timestamp() if after else 0:.1f}"


def occasion_of(look: ProbeSample) -> str:
    return look.reason.partition("/")[0]


def probes_in(ctx: JobContext, run: AttemptFacts) -> Probes:
    return _by_attempt(ctx).get(run.number, {})


@derived
def _by_attempt(ctx: JobContext) -> dict[int, Probes]:
    by_attempt: dict[int, Probes] = {}
    bare = ctx.job.torchrun is not None and ctx.job.torchrun.starter == "python"
    for uid, samples in ctx.facts.samples.items():
        for look in samples.probes if uid in ctx.facts.pods else ():
            look = replace(look, ranks=[], stacks=[]) if look.numbering == "pod" and not bare else look
            by_attempt.setdefault(_attempt_of(ctx, look), {}).setdefault(uid, []).append(look)
    return by_attempt


def probes_for(ctx: JobContext, run: AttemptFacts, occasion: str) -> list[ProbeSample]:
    return [look for looks in probes_in(ctx, run).values() for look in looks if occasion_of(look) == occasion]


def _attempt_of(ctx: JobContext, look: ProbeSample) -> int:
    match look.reason.split("/"):
        case [_, number, _] if number.isdecimal():
            return int(number[:9])
    return next((run.number for run in reversed(ctx.attempts) if run.started_at and run.started_at <= look.began), 0)


def good_probes(ctx: JobContext, run: AttemptFacts, since: datetime | None = None) -> Probes:
    """Those that worked, while the attempt ran."""
    end = run.stopped_at or run.ended_at

    def counts(look: ProbeSample) -> bool:
        return not look.problem and not (since and look.began < since) and not (end and look.at > end)

    return {uid: good for uid, looks in probes_in(ctx, run).items() if (good := [*filter(counts, looks)])}


def probed_hosts(ctx: JobContext, run: AttemptFacts) -> dict[int, str]:
    """The host of each rank that the probe saw. A rank seen on two pods says nothing."""
    seats = {
        (process.rank, ctx.facts.pods[uid].host)
        for uid, looks in probes_in(ctx, run).items()
        for look in looks
        for process in look.ranks
        if 0 <= process.rank < MAX_RANKS
    }
    counts = Counter(rank for rank, _ in seats)
    return {rank: host for rank, host in seats if counts[rank] == 1}


def probed_ranks(ctx: JobContext, run: AttemptFacts) -> set[int]:
    """The ranks that the last look into their pod found alive."""
    if is_nested(ctx, run):
        return set()
    return {process.rank for looks in good_probes(ctx, run).values() for process in looks[-1].ranks}


def sees_torch_ranks(ctx: JobContext, run: AttemptFacts) -> bool:
    return any(look.ranks and look.numbering != "mpi" for looks in probes_in(ctx, run).values() for look in looks)


@derived
def is_nested(ctx: JobContext, run: AttemptFacts) -> bool:
    """Under torchrun the report counts PyTorch's ranks. Whether the probe has seen only mpirun's."""
    torchrun = ctx.has_launcher and (ctx.launch.torchrun or bool(shown(ctx, run.log, "torchrun")))
    return torchrun and not sees_torch_ranks(ctx, run)


def cite_sample(sample: ProbeSample | MetricSample, part: msgspec.Struct, fields: str, text: str) -> Evidence:
    """Quotes neighbouring fields of a sample, or of a part of it, just as an export holds them."""
    quote = msgspec.json.encode({name: getattr(part, name) for name in fields.split()})[1:-1].decode()
    return Evidence("metric", sample.pod, sample.at, quote, text=text)

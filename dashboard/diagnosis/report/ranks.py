"""Each rank's states through one attempt."""

from datetime import datetime

from dashboard.diagnosis.context.attempts import AttemptFacts, clock_lag, latest
from dashboard.diagnosis.context.errors import ended_by_log
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.placement import placement_of
from dashboard.diagnosis.context.samples import probed_ranks
from dashboard.diagnosis.evidence import known
from dashboard.diagnosis.facts.job import PodFacts
from dashboard.diagnosis.rules.finding import OUTSIDE_CAUSES, Finding
from dashboard.diagnosis.selection.retries import launched
from dashboard.model.report import Basis, PodRanks, RankHistory, RankState, Transition
from dashboard.model.units import EPOCH

Move = tuple[datetime | None, RankState, Basis, list[int]]
Moves = list[Move]
"""Moves of different ranks, none of which can be earlier than a move of the stage before."""
RanksByPod = list[tuple[PodFacts | None, list[int]]]


def history(ctx: JobContext, run: AttemptFacts | None, finding: Finding | None) -> RankHistory:
    """With no attempt yet, the wait for the first."""
    placement = placement_of(ctx, run)
    by_host: dict[str | None, list[int]] = {}
    for rank, host in placement.hosts.items():
        by_host.setdefault(host, []).append(rank)
    if unplaced := [rank for rank in (finding.ranks if finding else ()) if rank not in placement.hosts]:
        by_host.setdefault(None, []).extend(unplaced)
    groups = [(ctx.pod_on(host, run) if host else None, host, ranks) for host, ranks in by_host.items()]
    seats = [
        PodRanks(pod.name, pod.node or None, ranks) if pod else PodRanks(host, None, ranks)
        for pod, host, ranks in groups
    ]
    everyone = sorted(rank for seat in seats for rank in seat.ranks)
    on_pods = [(pod, ranks) for pod, _, ranks in groups]
    stages = _before_launch(ctx, run, on_pods)
    if run and _ranks_ran(ctx, run, finding):
        stages += _after_launch(ctx, run, finding, everyone)
    elif finding and finding.ranks:
        stages.append([(finding.since, _culprit_state(finding), "observed", finding.ranks)])
        stages.append(_ended_before_launch(ctx, run, on_pods, but=set(finding.ranks)))
    elif run is None and ctx.job.outcome == "succeeded":
        stages.append([(ctx.job.ended_at, "succeeded", "inferred", everyone)])
    elif run is None and (ctx.job.outcome or ctx.job.reported_state == "Running"):
        stages.append([(ctx.job.ended_at, "unknown", "unknown", everyone)])
    else:
        stages.append(_ended_before_launch(ctx, run, on_pods, but=set()))
    return RankHistory(run.number if run else 1, seats, _in_order(stages))


def _in_order(stages: list[Moves]) -> list[Transition]:
    """Keeps each rank's transitions in order even when the clocks behind them disagree."""
    steps: list[Transition] = []
    for stage in stages:
        floor = steps[-1].at if steps else None
        merged: dict[tuple[datetime | None, RankState, Basis], list[int]] = {}
        for at, state, basis, ranks in stage:
            if ranks:
                merged.setdefault((known(latest(at, floor)), state, basis), []).extend(ranks)
        steps += sorted((Transition(*key, ranks) for key, ranks in merged.items()), key=lambda step: step.at or EPOCH)
    return steps


def _ranks_ran(ctx: JobContext, run: AttemptFacts, finding: Finding | None) -> bool:
    if finding is None:
        return run.failed or run.phase is None or launched(ctx, run)
    if run.succeeded or finding.cause == "ran-on-launcher":
        return True
    return finding.family not in ("launch", "wait") and not run.began_after(finding.since)


def _before_launch(ctx: JobContext, run: AttemptFacts | None, groups: RanksByPod) -> list[Moves]:
    if run and run.phase is None and not run.started_at:
        return []
    retry = run if run and run.number > 1 else None
    began = retry.started_at if retry else ctx.job.metadata.creation_timestamp
    pending: list[int] = []
    waiting: Moves = []
    for pod, ranks in groups:
        started = pod.runs[min(pod.runs)].started_at if pod and pod.runs else None
        up_at = started + clock_lag(pod) if started and pod else None
        too_late = bool(run and run.ended_at and up_at and up_at > run.ended_at)
        up = bool(pod.runs) and not too_late if pod else run is not None
        if not (retry and up) or (up_at and began and up_at > began):
            pending += ranks
        if up:
            waiting.append((latest(up_at, began), "waiting", "inferred", ranks))
    unseen = {rank for pod, ranks in groups if pod is None for rank in ranks}
    seen: Move = (began, "pending", "observed", [rank for rank in pending if rank not in unseen])
    return [[seen, (began, "pending", "inferred", [rank for rank in pending if rank in unseen])], waiting]


def _ended_before_launch(ctx: JobContext, run: AttemptFacts | None, groups: RanksByPod, but: set[int]) -> Moves:
    """Once the job is over, a rank still waits only if its pod was left running."""
    if run is not ctx.newest or not (ctx.job.outcome or ctx.teardown_at):
        return []
    down = (ranks for pod, ranks in groups if pod and pod.runs and (pod.deleting_at or not pod.is_running))
    ended = [rank for ranks in down for rank in ranks if rank not in but]
    return [(ctx.job.ended_at or ctx.teardown_at, "aborted", "inferred", ended)]


def _after_launch(ctx: JobContext, run: AttemptFacts, finding: Finding | None, everyone: list[int]) -> list[Moves]:
    seen = probed_ranks(ctx, run)

    def as_probed(at: datetime | None, state: RankState) -> Moves:
        unseen = [rank for rank in everyone if rank not in seen]
        return [(at, state, "observed", [rank for rank in everyone if rank in seen]), (at, state, "inferred", unseen)]

    stages = [as_probed(run.started_at, "running")]
    end = run.stopped_at or run.ended_at
    if finding and finding.family == "stall":
        stages.append(as_probed(finding.since, "stalled"))
    elif finding and finding.cause != "ran-on-launcher":
        return [*stages, *_failure(ctx, run, finding, everyone)]
    if run.succeeded:
        stages.append([(end, "succeeded", "inferred", everyone)])
    elif run.stopped_at:
        stages.append([(end, "aborted", "inferred", everyone)])
    elif run.over or (run.phase is None and not finding and ctx.job.reported_state != "Running"):
        stages.append([(end, "unknown", "unknown", everyone)])
    return stages


def _culprit_state(finding: Finding) -> RankState:
    # A collective that timed out waited for a rank that lived. A hang that rests on silence found its rank gone.
    if finding.cause == "hang" and finding.evidence[0].kind != "absence":
        return "stalled"
    return "lost" if finding.cause in OUTSIDE_CAUSES else "failed"


def _failure(ctx: JobContext, run: AttemptFacts, finding: Finding, everyone: list[int]) -> list[Moves]:
    state = _culprit_state(finding)
    suspects = _suspects(ctx, run, finding, everyone) if state == "failed" and not finding.ranks else set()
    singled_out = {*finding.ranks, *suspects}
    others = [rank for rank in everyone if rank not in singled_out]
    ended = run.over or bool(run.stopped_at) or ended_by_log(ctx, run)
    return [
        [(finding.since, state, "inferred" if state == "stalled" else "observed", finding.ranks)],
        [
            (finding.since, "unknown", "unknown", sorted(suspects)),
            (finding.since, "aborted" if ended else "stalled", "inferred", others),
        ],
    ]


def _suspects(ctx: JobContext, run: AttemptFacts, finding: Finding, everyone: list[int]) -> set[int]:
    """Ranks of which one failed, when it is not known which."""
    placement = placement_of(ctx, run)
    hosts = {pod.host if (pod := ctx.pod_on(name, run)) else name for name in finding.pods}
    if not hosts:
        return set() if run.members and finding.cause == "network" else set(everyone)
    return {rank for rank, host in placement.hosts.items() if host in hosts}

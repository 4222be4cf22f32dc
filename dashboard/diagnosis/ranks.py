"""Each rank's states through one attempt."""

from datetime import datetime

from dashboard.diagnosis.facts.job import PodFacts
from dashboard.diagnosis.finding import OUTSIDE_CAUSES, Finding
from dashboard.diagnosis.inside import seen_ranks
from dashboard.diagnosis.rules.standing import launched
from dashboard.diagnosis.runs import Run, clock_lag
from dashboard.diagnosis.scene import Scene
from dashboard.diagnosis.seating import placement_of
from dashboard.model.report import Basis, RankHistory, RankState, Seat, Transition
from dashboard.model.units import EPOCH


class _Steps:
    """Collects transitions, keeping each rank's in order even when clocks disagree."""

    def __init__(self) -> None:
        self.steps: list[Transition] = []
        self._floor: datetime | None = None

    def stage(self, *moves: tuple[datetime | None, RankState, Basis, list[int]]) -> None:
        """Moves of different ranks, none earlier than any move of the stages before."""
        merged: dict[tuple[datetime | None, RankState, Basis], list[int]] = {}
        for at, state, basis, ranks in moves:
            if ranks:
                merged.setdefault((max(filter(None, (at, self._floor)), default=None), state, basis), []).extend(ranks)
        ordered = sorted(merged.items(), key=lambda item: item[0][0] or EPOCH)
        self.steps += [Transition(at, state, basis, ranks) for (at, state, basis), ranks in ordered]
        self._floor = self.steps[-1].at if self.steps else None


def history(scene: Scene, run: Run | None, finding: Finding | None) -> RankHistory:
    """With no attempt yet, the wait for the first."""
    placement = placement_of(scene, run)
    by_host: dict[str | None, list[int]] = {}
    for rank, host in placement.hosts.items():
        by_host.setdefault(host, []).append(rank)
    if unplaced := [rank for rank in (finding.ranks if finding else ()) if rank not in placement.hosts]:
        by_host.setdefault(None, []).extend(unplaced)
    pods = {host: scene.pod_on(host, run) if host else None for host in by_host}
    seats = [
        Seat(pod.name if (pod := pods[h]) else h, pod.node or None if pod else None, r) for h, r in by_host.items()
    ]
    everyone = sorted(rank for seat in seats for rank in seat.ranks)
    steps = _Steps()
    _before_launch(scene, run, steps, [(pods[host], ranks) for host, ranks in by_host.items()])
    never_started = finding is not None and (finding.family in ("launch", "wait") or _tripped(run, finding))
    ran = run is not None and (
        not never_started or run.succeeded or finding is not None and finding.cause == "ran-on-launcher"
    )
    if run and ran and (finding or run.over and not run.stopped_at or run.phase is None or launched(scene, run)):
        steps.stage((run.started_at, "running", "inferred", everyone))
        _after_launch(scene, run, finding, steps, everyone)
    elif finding and finding.ranks and finding.cause != "not-enough-slots":
        steps.stage((finding.since, "lost" if finding.cause in OUTSIDE_CAUSES else "failed", "observed", finding.ranks))
    if run is None and scene.job.outcome:
        done = scene.job.outcome == "succeeded"
        steps.stage(
            (scene.job.ended_at, "succeeded" if done else "unknown", "inferred" if done else "unknown", everyone)
        )
    return RankHistory(run.number if run else 1, seats, steps.steps)


def _tripped(run: Run | None, finding: Finding) -> bool:
    """The attempt began after the loss that it failed on."""
    return bool(run and run.started_at and finding.since and (run.started_at - finding.since).total_seconds() > 1)


def _before_launch(
    scene: Scene, run: Run | None, steps: _Steps, groups: list[tuple[PodFacts | None, list[int]]]
) -> None:
    if run is not None and run.phase is None and not run.started_at:
        return
    first = run is None or run.number == 1
    began = scene.job.metadata.creation_timestamp if run is None or first else run.started_at
    limit = run.ended_at if run and run.ended_at else None
    ups = []
    for pod, ranks in groups:
        started = pod.runs[min(pod.runs)].started_at if pod and pod.runs else None
        at = started + clock_lag(pod) if started and pod else None
        up = bool(pod and pod.runs) and not (limit and at and at > limit)
        ups.append((up or (pod is None and run is not None), at, ranks))
    late = [rank for up, at, ranks in ups if first or not up or (at and began and at > began) for rank in ranks]
    steps.stage((began, "pending", "observed", late))
    steps.stage(
        *((max(filter(None, (at, began)), default=None), "waiting", "inferred", ranks) for up, at, ranks in ups if up)
    )


def _after_launch(scene: Scene, run: Run, finding: Finding | None, steps: _Steps, everyone: list[int]) -> None:
    seen = seen_ranks(scene, run)
    culprits = set(finding.ranks if finding else ())
    others = [rank for rank in everyone if rank not in culprits]
    end = run.stopped_at or run.ended_at

    def split(at: datetime | None, state: RankState, ranks: list[int]) -> None:
        steps.stage(
            (at, state, "observed", [r for r in ranks if r in seen]),
            (at, state, "inferred", [r for r in ranks if r not in seen]),
        )

    if (
        finding is None
        or finding.cause == "ran-on-launcher"
        or (finding.family == "outside" and not finding.pods and run.stopped_at)
    ):
        if seen:
            steps.steps.pop()
            split(run.started_at, "running", everyone)
        if run.succeeded:
            steps.stage((end, "succeeded", "inferred", everyone))
        elif run.stopped_at:
            steps.stage((end, "aborted", "inferred", everyone))
        elif run.over or (run.phase is None and scene.job.reported_state != "Running"):
            steps.stage((end, "unknown", "unknown", everyone))
        return
    if finding.family == "stall":
        split(finding.since, "stalled", everyone)
        steps.stage((end, "aborted", "inferred", everyone if end else []))
        return
    state: RankState = "lost" if finding.cause in OUTSIDE_CAUSES else "stalled" if finding.cause == "hang" else "failed"
    steps.stage((finding.since, state, "inferred" if finding.cause == "hang" else "observed", sorted(culprits)))
    suspects = (
        set()
        if culprits or finding.family != "rank" or finding.cause == "hang"
        else _suspects(scene, run, finding, everyone)
    )
    ended = run.over or bool(run.stopped_at) or finding.ends_run
    steps.stage(
        (finding.since, "unknown", "unknown", sorted(suspects)),
        (
            finding.since,
            "aborted" if ended else "stalled",
            "inferred",
            [rank for rank in others if rank not in suspects],
        ),
    )


def _suspects(scene: Scene, run: Run, finding: Finding, everyone: list[int]) -> set[int]:
    """Ranks of which one failed, when it is not known which."""
    placement = placement_of(scene, run)
    hosts = [pod.host if (pod := scene.pod_on(name, run)) else name for name in finding.pods]
    return {rank for host in hosts for rank in placement.ranks_on(host)} if hosts else set(everyone)

"""An attempt's placement: the job's launch command, corrected by that attempt's log and the probe."""

from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import log_events, shown
from dashboard.diagnosis.context.job import JobContext, derived
from dashboard.diagnosis.context.samples import probed_hosts, sees_torch_ranks
from dashboard.diagnosis.logs.record import LogMatch
from dashboard.diagnosis.runtimes.launch import Host, Launch
from dashboard.diagnosis.runtimes.placement import Placement, place
from dashboard.diagnosis.runtimes.torchrun import place_group

_MOST_REMEMBERED = 8
_WORTH_REMEMBERING = 512
"""Ranks. A thousand smaller jobs would hold megabytes, to save microseconds each."""
_MOST_ON_A_NODE = 16


@derived
def placement_of(ctx: JobContext, run: AttemptFacts | None) -> Placement:
    if run and run.group:
        return placement_of(ctx, run.group)
    if not ctx.has_launcher:
        return _of_group(ctx, run)
    launch, log = _launch_of(ctx, run), run.log if run else None
    own = run.pod.host if run else next((h.name for h in launch.hosts if "launcher" in h.name), f"{ctx.name}-launcher")
    stated = {} if log is None else log.app_seats if launch.torchrun else {**log.app_seats, **log.seats}
    seen = {rank: _host_name(ctx, run, host) for rank, host in stated.items() if ctx.pod_name(host, run)}
    if run and (not launch.torchrun or sees_torch_ranks(ctx, run)):
        seen |= probed_hosts(ctx, run)
    size = log.size if log else None
    # Dealing out thousands of ranks is the dearest part of an evaluation, and most attempts are alike.
    remembered: list[tuple[object, Placement]] = ctx.facts.memo.setdefault("placements", [])
    key = (launch, own, seen, size)
    found = next((placement for known, placement in remembered if known == key), None)
    if found is None:
        found = place(launch, own, seen, size)
        if len(found.hosts) >= _WORTH_REMEMBERING:
            remembered[:] = [*remembered[1 - _MOST_REMEMBERED :], (key, found)]
    return found


def _of_group(ctx: JobContext, run: AttemptFacts | None) -> Placement:
    """A pod's log holds only its own ranks' lines, whatever they call their host."""
    launch, members = ctx.launch, run.members if run else []
    if launch.elastic and run and run.alive:
        members = [member for member in members if member.alive]
    hits = [(member.pod.host, m.hit) for member in members for m in log_events(ctx, member.log)]
    seen = {rank: host for host, hit in hits if hit.app_rank is not None for rank in hit.ranks}
    seen |= probed_hosts(ctx, run) if run else {}
    if launch.elastic and members:
        names = {member.pod.host for member in members}
        launch = replace(
            launch, hosts=tuple(Host(name, launch.hosts[0].slots if launch.hosts else 1) for name in sorted(names))
        )
    if launch.vague and (each := _ranks_on_each(launch, seen, [hit for _, hit in hits])):
        launch = replace(launch, hosts=tuple(Host(host.name, each) for host in launch.hosts), vague=False)
    return place_group(launch, seen)


def _ranks_on_each(launch: Launch, seen: dict[int, str], hits: list[LogMatch]) -> int | None:
    """The only number of ranks on a node that fits what was seen, if only one does."""
    places = {host.name: place for place, host in enumerate(launch.hosts)}
    locals_ = [int(text) for hit in hits if (text := hit.captures.get("local_rank", "")).isdecimal()]
    firsts = {
        hit.app_rank - int(text)
        for hit in hits
        if hit.app_rank is not None and (text := hit.captures.get("local_rank", "")).isdecimal()
    }
    fitting = [
        each
        for each in range(max(locals_, default=0) + 1, _MOST_ON_A_NODE + 1)
        if all(rank // each == places.get(host) for rank, host in seen.items())
        if all(first % each == 0 for first in firsts)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _host_name(ctx: JobContext, run: AttemptFacts | None, host: str) -> str:
    pod = ctx.pod_on(host, run)
    return pod.host if pod else host


def _launch_of(ctx: JobContext, run: AttemptFacts | None) -> Launch:
    launch = ctx.launch
    if run and not launch.torchrun and shown(ctx, run.log, "torchrun"):
        launch = replace(launch, torchrun=True)
    if run and shown(ctx, run.log, "no-hostfile"):
        return replace(launch, hosts=(Host("localhost", launch.per_host or 1),), local_only=True, vague=True)
    if launch.elastic and run:
        until = run.ended_at or run.stopped_at or ctx.now
        pods = {
            pod.host
            for pod in ctx.facts.pods.values()
            if pod.runs and not (pod.deleting_at and pod.deleting_at < until)
        }
        return replace(launch, hosts=tuple(host for host in launch.hosts if host.name in pods) or launch.hosts)
    if not launch.hosts and run and run.log and (size := run.log.size) and ctx.workers and size % len(ctx.workers) == 0:
        # With neither manifest nor hostfile, the pods in a paste and the log's own count of ranks are all there is.
        return replace(launch, hosts=tuple(Host(pod.host, size // len(ctx.workers)) for pod in ctx.workers), vague=True)
    return launch


def locate(ctx: JobContext, run: AttemptFacts, hit: LogMatch) -> tuple[int | None, str]:
    """The rank and the host that a message is about, as far as it and the placement tell."""
    placement = placement_of(ctx, run)
    host = _host_name(ctx, run, hit.host) if hit.host else ""
    rank = hit.app_rank
    if run.group:
        host, local = run.pod.host, hit.captures.get("local_rank", "")
        if rank is None and local.isdecimal() and placement.basis != "unknown":
            rank = next(iter(placement.ranks_on(host)[int(local) :]), None)
    if placement.outer is not None:
        if not host and rank is None and hit.mpi_rank is not None and hit.mpi_rank < len(placement.outer):
            host = placement.outer[hit.mpi_rank]
    elif rank is None:
        rank = hit.mpi_rank if hit.mpi_rank is not None else min(hit.ranks, default=None) if hit.count == 1 else None
    if rank is not None and not host:
        host = placement.host_of(rank) or ""
    if rank is None and host and placement.basis != "unknown" and len(alone := placement.ranks_on(host)) == 1:
        rank = alone[0]
    return rank, host

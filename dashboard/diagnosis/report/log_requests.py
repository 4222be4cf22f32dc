"""Which logs to read: each launcher run, or a budget of pods, in full; any other container's tail on suspicion."""

from collections.abc import Iterator

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import ended_by_log
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.output import stall_threshold
from dashboard.diagnosis.context.stage import failed_auxiliary
from dashboard.diagnosis.context.unfollowed import fetchable, followed
from dashboard.diagnosis.facts.job import PodFacts
from dashboard.diagnosis.rules.finding import Finding
from dashboard.diagnosis.rules.init_containers import blocking_init
from dashboard.model.objects import ContainerStatus
from dashboard.model.observations import LogStream, LogWant
from dashboard.model.units import EPOCH

_MOST_TAILS = 4
_READ_AGAIN_SECONDS = 30


def log_requests(ctx: JobContext, finding: Finding | None) -> list[LogWant]:
    runs = ctx.attempts if ctx.has_launcher else [run for group in ctx.attempts[-2:] for run in followed(ctx, group)]
    return [*_in_full(ctx, runs), *_other_members(ctx, finding), *_suspects(ctx, finding)]


def _other_members(ctx: JobContext, finding: Finding | None) -> Iterator[LogWant]:
    """Pods past the budget: those that failed, and every one while the job is under suspicion."""
    for group in ctx.attempts[-2:]:
        blamed = finding is not None and finding.attempt == group.number
        occasion = "failed" if group.failed else "errors" if ended_by_log(ctx, group) else "verdict" if blamed else ""
        for run in sorted(fetchable(ctx, group), key=lambda run: (not run.failed, run.ended_at or EPOCH)):
            if (occasion or run.failed) and run.phase and (status := run.pod.latest.main_status):
                stream = LogStream(ctx.namespace, run.pod.name, status.name, run.restart, run.pod.uid)
                previous, reason = run.restart < status.restart_count, "exited" if run.over else occasion
                yield LogWant(stream, run.phase.container_id, previous, follow=False, reason=reason)


def _in_full(ctx: JobContext, runs: list[AttemptFacts]) -> Iterator[LogWant]:
    for run in {run.stream: run for run in runs}.values():
        status = run.pod.latest.main_status
        if (
            run.pod.gone
            or run.phase is None
            or status is None
            or (run.log and run.log.state in ("ended", "unavailable"))
        ):
            continue
        # The kubelet keeps one run besides the current one; in a back-off the current one is the last that ended.
        if run.restart >= status.restart_count - 1:
            stream = LogStream(ctx.namespace, run.pod.name, status.name, run.restart, run.pod.uid)
            cursor = run.log.cursor if run.log else None
            previous, stall_after = run.restart < status.restart_count, stall_threshold(ctx, run.whole)
            yield LogWant(stream, run.phase.container_id, previous, follow=True, cursor=cursor, stall_after=stall_after)


def _tail(ctx: JobContext, pod: PodFacts, status: ContainerStatus, reason: str) -> LogWant:
    stream = LogStream(ctx.namespace, pod.name, status.name, status.restart_count, pod.uid)
    return LogWant(stream, status.container_id, previous=False, follow=False, reason=reason)


def _suspects(ctx: JobContext, finding: Finding | None) -> Iterator[LogWant]:
    if ctx.teardown_at:
        return
    held = [
        (pod, status) for pod in ctx.pods if pod.pod.status.phase != "Running" and (status := blocking_init(ctx, pod))
    ]
    for pod, status in held[:_MOST_TAILS]:
        since, every = (
            pod.pod.metadata.creation_timestamp,
            min(_READ_AGAIN_SECONDS, max(ctx.settings.wait_grace / 2, 1)),
        )
        age = max((ctx.now - since).total_seconds(), 0) if since else 0
        every = every if age < 2 * ctx.settings.wait_grace else max(ctx.settings.wait_grace, _READ_AGAIN_SECONDS)
        turn = int(age // every)
        ctx.due(since, (turn + 1) * every)
        if not pod.gone and (turn or status.restart_count or status.state.terminated):
            yield _tail(ctx, pod, status, f"init {every:g} {turn}")
    if (failed := failed_auxiliary(ctx)) and not failed[0].gone and (main := failed[0].latest.main_status):
        yield _tail(ctx, failed[0], main, "exited")
    if not ctx.has_launcher:
        return
    dead = [pod for pod in ctx.workers if any(phase.exit_code is not None for phase in pod.runs.values())]
    suspects = [(pod, "exited") for pod in dead if not pod.deleting_at]
    if finding and finding.cause in ("ssh-auth", "ssh-unreachable", "worker-lost"):
        named = [pod for pod in ctx.workers if pod.name in finding.pods] or ctx.workers
        suspects += [(pod, finding.cause) for pod in named if pod not in dead]
    for pod, reason in suspects[:_MOST_TAILS]:
        if not pod.gone and pod.runs and (main := pod.latest.main_status):
            yield _tail(ctx, pod, main, reason)

"""The job's true state and its one verdict."""

from dataclasses import dataclass

from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import got_going
from dashboard.diagnosis.context.errors import good_end
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.stage import stage_of
from dashboard.diagnosis.context.unfollowed import tails_are_awaited
from dashboard.diagnosis.rules.finding import Finding
from dashboard.diagnosis.rules.registry import job_findings
from dashboard.diagnosis.selection.precedence import BLOCKING_RULES, LOG_RULES
from dashboard.diagnosis.selection.retries import Findings, active_finding, decide, launched
from dashboard.diagnosis.selection.select import Loser, select
from dashboard.model.report import JobState


@dataclass
class Conclusion:
    state: JobState
    verdict: Finding | None
    findings: Findings
    """By attempt."""
    losers: list[Loser]


def conclude(ctx: JobContext) -> Conclusion:
    findings = {run: decide(ctx, run).winner for run in ctx.attempts}
    stage, newest = stage_of(ctx), ctx.newest
    active = _of_attempts(ctx, findings)
    candidates = job_findings(ctx)
    if active is None and stage != "queued" and newest and newest.alive and got_going(newest):
        works = "The job works with the pods that it has."
        candidates = [replace(f, unready=works) if f.rule in BLOCKING_RULES else f for f in candidates]
    decision = select(ctx, [*candidates, active] if active else candidates)
    verdict = decision.winner
    shown = ctx.attempt(active.attempt) if active else newest
    losers = [*decision.losers, *(decide(ctx, shown).losers if shown else ())]
    if past := next((f for f in reversed(findings.values()) if f and f is not active), None):
        losers.append(Loser(past, _why_not_active(ctx, past, active)))
    if stage == "queued" and verdict and verdict.family == "wait":
        return Conclusion("pending", verdict, findings, losers)
    if stage == "succeeded" and verdict and verdict.rule in LOG_RULES:
        return Conclusion("failed", verdict, findings, losers)  # A script hid the exit code.
    if stage != "active":
        return Conclusion(stage, verdict, findings, losers)
    return Conclusion(_state_with(ctx, verdict) if verdict else _state_without_fault(ctx), verdict, findings, losers)


def _of_attempts(ctx: JobContext, findings: Findings) -> Finding | None:
    """The finding of an attempt that may speak for the job."""
    stage = stage_of(ctx)
    if stage in ("active", "failed"):
        return active_finding(ctx, findings)
    hidden = findings[ctx.newest] if stage == "succeeded" and ctx.newest else None
    return hidden if hidden and hidden.family in ("launch", "rank") and not hidden.heals else None


def _why_not_active(ctx: JobContext, finding: Finding, active: Finding | None) -> str:
    if finding.heals:
        return "It is normal while workers come up, and it has not lasted."
    if active:
        return f"It is about attempt {finding.attempt}, and attempt {active.attempt} says more of the present."
    if stage_of(ctx) in ("active", "failed"):
        return f"It is about attempt {finding.attempt}, and the job got past it."
    return f"It is about attempt {finding.attempt}, and the job is {stage_of(ctx)} now."


def _state_with(ctx: JobContext, verdict: Finding) -> JobState:
    newest = ctx.newest
    if verdict.family == "stall":
        return "stalled"
    if verdict.family == "wait":
        return "pending"
    if verdict.cause == "ran-on-launcher" and newest and not newest.failed:
        return "running" if newest.phase else "unknown"
    nobody_retries = not ctx.job.manifest and newest and newest.pod.latest.status.phase == "Failed"
    return "failed" if nobody_retries else "failing"


def _state_without_fault(ctx: JobContext) -> JobState:
    says_running, newest = ctx.job.reported_state == "Running", ctx.newest
    if newest and newest.phase is None and not says_running and all(good_end(ctx, each) for each in newest.runs):
        return "succeeded"  # Only the log is known.
    if any(gap.end is None and gap.what == "pods" for gap in ctx.facts.head.gaps) and not ctx.teardown_at:
        return "unknown"  # A job's own status says Running while its pods crash.
    if not ctx.has_launcher and ctx.facts.pods:
        return _state_of_group(ctx)
    if ctx.launcher is None:
        # Without the launcher in sight, the job's own word is all there is.
        on_its_way = (pod.is_worker or pod.pod.status.phase == "Pending" for pod in ctx.facts.pods.values())
        submitted = ctx.job.metadata.creation_timestamp is not None or any(on_its_way)
        return "running" if says_running else "pending" if submitted else "unknown"
    if newest is None:
        return "pending"
    if newest.phase is None and not newest.over:
        return "running" if says_running else "unknown"
    all_up = ctx.workers_up_at is not None or ctx.launch.elastic
    resuming = newest.stopped_at is not None and newest.pod.gone and not (says_running or ctx.teardown_at)
    if resuming or ctx.launcher is not newest.pod or not (all_up or newest.stopped_at or got_going(newest)):
        return "pending"
    before = next((run for run in ctx.attempts[-2:-1] if run.failed and not got_going(run)), None)
    return "running" if not newest.failed and launched(ctx, newest, before) else "starting"


def _state_of_group(ctx: JobContext) -> JobState:
    newest = ctx.newest
    if newest and newest.phase is None and not newest.over:
        return "running" if ctx.job.reported_state == "Running" else "unknown"
    if newest and tails_are_awaited(ctx, newest):
        return "unknown"
    if newest is None or (ctx.workers_up_at is None and not newest.stopped_at and not got_going(newest)):
        return "pending"
    if newest.stopped_at and not ctx.teardown_at:
        return "starting"
    return "running" if not newest.failed and launched(ctx, newest) else "starting"

"""What the status of a job that has failed for good says of the reason."""

from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.unfollowed import tails_are_awaited
from dashboard.diagnosis.evidence import cite_spec, cite_status
from dashboard.diagnosis.phrases import gist
from dashboard.diagnosis.rules.admission import classify_refusal
from dashboard.diagnosis.rules.finding import Finding
from dashboard.model.objects import Condition, condition
from dashboard.model.report import Evidence
from dashboard.model.units import format_duration


def deadline_passed(ctx: JobContext) -> Finding | None:
    failure, said = _failure(ctx)
    if "DeadlineExceeded" not in failure.reason:
        return None
    seconds = ctx.job.deadline_seconds
    length = f" of {format_duration(seconds)}" if seconds else ""
    summary = f"The job ran into its deadline{length} and was stopped."
    evidence = [said, *([cite_spec(ctx.name, "activeDeadlineSeconds", seconds)] if seconds else [])]
    return Finding("deadline", "deadline-exceeded", "confirmed", "outside", summary, evidence, since=ctx.job.ended_at)


def stated_failure(ctx: JobContext) -> Finding | None:
    """A failed job has a verdict once its logs are in, if only `unknown`."""
    (failure, said), at = _failure(ctx), ctx.job.ended_at
    words = gist(failure.message or failure.reason)
    if failure.reason == "TrainingRuntimeNotSupported":
        summary = f"The job's runtime cannot be used: {words}."
        return Finding("failed-job", "invalid-spec", "confirmed", "wait", summary, [said], since=at)
    if "Evicted" in failure.reason:
        summary = f"The job failed because a pod was evicted: {words}."
        return Finding("failed-job", "evicted", "confirmed", "outside", summary, [said], since=at)
    if refusal := classify_refusal(failure.reason, failure.message):
        return Finding("failed-job", refusal[0], "confirmed", "wait", refusal[1], [said], since=at)
    reason = f" ({failure.reason})" if failure.reason else ""
    if ctx.newest and tails_are_awaited(ctx, ctx.newest):
        return None
    if not ctx.has_launcher:
        summary = f"The job failed{reason}, and the logs that would say why are not available."
        advice = "Its pods' logs go when the pods are deleted. Keep `rankwatch serve` running, which saves them."
        return Finding("failed-job", "unknown", "possible", "rank", summary, [said], [advice], since=at)
    summary = f"The job failed{reason}, and the launcher's log that would say why is not available."
    advice = (
        "Kubernetes deletes the launcher's pod and log when retries run out. Keep `rankwatch serve` running, or "
        "set the launcher's `restartPolicy: Never`."
    )
    return Finding("failed-job", "unknown", "possible", "rank", summary, [said], [advice], since=at)


def stated_eviction(ctx: JobContext) -> Finding | None:
    """The operator says Failed at an eviction, while the launcher may retry. With no pod in sight, that counts."""
    failure = condition(ctx.job.conditions, "Failed")
    return stated_failure(ctx) if failure and "Evicted" in failure.reason and not ctx.facts.pods else None


def _failure(ctx: JobContext) -> tuple[Condition, Evidence]:
    job = ctx.job
    failure = condition(job.conditions, "Failed") or condition(job.conditions, job.reported_state) or Condition()
    words = failure.message or failure.reason or failure.type
    field = "status.conditions" if words else "metadata.name"
    return failure, cite_status(ctx.name, field, words or ctx.name, job.ended_at)

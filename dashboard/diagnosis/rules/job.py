"""The job's true state and its one verdict."""

from dataclasses import dataclass

from dashboard.diagnosis.finding import Finding, cite_spec, cite_status
from dashboard.diagnosis.phrases import gist
from dashboard.diagnosis.rules import admission
from dashboard.diagnosis.rules.attempt import explain
from dashboard.diagnosis.rules.containers import held_open_by_sidecar, not_starting
from dashboard.diagnosis.rules.losses import Loss, as_finding, back_at, find_losses
from dashboard.diagnosis.rules.memory import explain_kill
from dashboard.diagnosis.rules.scheduling import unscheduled
from dashboard.diagnosis.rules.standing import Findings, launched, standing
from dashboard.diagnosis.runs import Run
from dashboard.diagnosis.scene import Scene
from dashboard.model.objects import Condition, condition
from dashboard.model.report import JobState
from dashboard.model.units import format_duration


@dataclass
class Conclusion:
    state: JobState
    verdict: Finding | None
    findings: Findings
    """By attempt."""
    queue_reason: str | None = None


def conclude(scene: Scene) -> Conclusion:
    losses = find_losses(scene)
    findings = {run: explain(scene, run, losses) or _evicted_by_queue(scene, run) for run in scene.attempts}
    job, newest = scene.job, scene.attempts[-1] if scene.attempts else None
    launcher_done = newest is not None and newest.succeeded and newest.pod.latest.status.phase != "Running"
    if job.outcome == "succeeded" or (launcher_done and not job.outcome and not job.suspended):
        finding = findings[newest] if newest else None
        return Conclusion(
            "succeeded",
            finding if finding and finding.family in ("launch", "rank") and not finding.heals else None,
            findings,
        )
    if job.outcome == "failed":
        return Conclusion("failed", _why_it_failed(scene, findings, losses), findings)
    if reason := admission.queue_reason(scene):
        verdict = (
            admission.queue_refused(scene)
            or _queue_eviction(scene)
            or admission.refused(scene)
            or unscheduled(scene, queued=True)
        )
        state: JobState = "pending" if verdict and verdict.family == "wait" else "queued"
        return Conclusion(state, verdict, findings, reason)
    if job.suspended:
        return Conclusion("suspended", None, findings)
    verdict = _current_fault(scene, findings, losses)
    return Conclusion(_state_with(scene, verdict) if verdict else _state_without_fault(scene), verdict, findings)


def _current_fault(scene: Scene, findings: Findings, losses: list[Loss]) -> Finding | None:
    held = standing(scene, findings)
    if held and held.family in ("rank", "outside") and not held.vague:
        return held
    newest = scene.attempts[-1] if scene.attempts else None
    if newest and newest.alive and newest.log and newest.log.progress > 30 and not held:
        return None  # It works, with whatever pods it has.
    blocked = (
        _worker_down(scene, losses)
        or admission.refused(scene)
        or not_starting(scene)
        or unscheduled(scene, queued=False)
    )
    if (
        blocked
        and held
        and held.family == "launch"
        and not held.heals
        and not held.vague
        and blocked.family != "outside"
    ):
        return blocked if scene.workers_up_at is None else held
    return blocked or held or held_open_by_sidecar(scene) or admission.operator_idle(scene)


def _worker_down(scene: Scene, losses: list[Loss]) -> Finding | None:
    """A worker that died when no attempt was running, and is still dead."""
    newest = scene.attempts[-1] if scene.attempts else None
    if newest and (newest.succeeded or (newest.alive and launched(scene, newest) and newest.log and newest.log.output)):
        return None
    down = [
        loss
        for loss in losses
        if loss.pod in scene.workers and back_at(scene, loss) is None
        if scene.due(
            loss.at,
            0
            if loss.pod and loss.pod.latest.status.phase == "Failed" or len(loss.pod.runs if loss.pod else ()) > 1
            else 30,
        )
    ]
    if not down:
        return None
    finding = as_finding(scene, newest, down)
    return explain_kill(scene, newest, finding) if finding.signal == 9 else finding


def _evicted_by_queue(scene: Scene, run: Run) -> Finding | None:
    for eviction in scene.facts.head.evictions:
        at = eviction.last_transition_time
        if at and run.stopped_at and abs((run.stopped_at - at).total_seconds()) <= 30:
            return admission.evicted_by_queue(scene, eviction)
    return None


def _queue_eviction(scene: Scene) -> Finding | None:
    workload = scene.companion("Workload")
    eviction = workload and condition(workload.status.conditions, "Evicted")
    return admission.evicted_by_queue(scene, eviction) if eviction else None


def _failure(scene: Scene) -> Condition | None:
    return next(
        (
            c
            for c in reversed(scene.job.conditions)
            if c.status == "True" and c.type != "Running" and c.type != "Created"
        ),
        None,
    )


def _why_it_failed(scene: Scene, findings: Findings, losses: list[Loss]) -> Finding:
    failure = condition(scene.job.conditions, "Failed") or _failure(scene)
    at = scene.job.ended_at
    said = (
        cite_status(scene.name, "status.conditions[Failed]", failure.message or failure.reason or failure.type, at)
        if failure
        else cite_status(scene.name, "metadata.name", scene.name, at)
    )
    fault = _current_fault(scene, findings, losses)
    if (
        failure
        and "DeadlineExceeded" in failure.reason
        and (fault is None or fault.family in ("stall", "wait") or fault.vague)
    ):
        seconds = scene.job.deadline_seconds
        summary = (
            "The job ran into its deadline"
            + (f" of {format_duration(seconds)}" if seconds else "")
            + " and was stopped."
        )
        finding = Finding("deadline-exceeded", "confirmed", "outside", summary, [said], since=at)
        finding.evidence += [cite_spec(scene.name, "activeDeadlineSeconds", seconds)] if seconds else []
        if fault and not fault.vague:
            finding.summary += f" Before that: {fault.summary}"
            finding.evidence += fault.evidence[:2]
        return finding
    if fault:
        return fault
    if dead := [loss for loss in losses if loss.pod is None or loss.pod.role == "worker" or not scene.attempts]:
        return as_finding(scene, scene.attempts[-1] if scene.attempts else None, dead[-1:])
    if failure and failure.reason == "TrainingRuntimeNotSupported":
        return Finding(
            "invalid-spec",
            "confirmed",
            "wait",
            f"The job's runtime cannot be used: {gist(failure.message)}.",
            [said],
            since=at,
        )
    if failure and "Evicted" in failure.reason:
        return Finding(
            "evicted",
            "confirmed",
            "outside",
            f"The job failed because a pod was evicted: {gist(failure.message)}.",
            [said],
            since=at,
        )
    reason = f" ({failure.reason})" if failure and failure.reason else ""
    summary = f"The job failed{reason}, and the launcher's log that would say why is not available."
    advice = [
        "Kubernetes deletes the launcher's pod and log when retries run out. Keep `rankwatch serve` running, or set the launcher's `restartPolicy: Never`."
    ]
    return Finding("unknown", "possible", "rank", summary, [said], advice, since=at)


def _state_with(scene: Scene, verdict: Finding) -> JobState:
    newest = scene.attempts[-1] if scene.attempts else None
    if verdict.family == "stall":
        return "stalled"
    if verdict.family == "wait":
        return "pending"
    if verdict.cause == "ran-on-launcher" and newest and not newest.failed:
        return "running" if newest.alive else "unknown"
    nobody_retries = not scene.job.manifest and newest and newest.pod.latest.status.phase == "Failed"
    return "failed" if nobody_retries else "failing"


def _state_without_fault(scene: Scene) -> JobState:
    newest = scene.attempts[-1] if scene.attempts else None
    if not scene.facts.pods:
        return (
            "pending"
            if scene.job.metadata.creation_timestamp and scene.job.reported_state != "Running"
            else "running"
            if scene.job.reported_state == "Running"
            else "unknown"
        )
    if newest and newest.phase is None and not newest.over and scene.job.reported_state != "Running":
        return "unknown"
    before = scene.attempts[-2] if len(scene.attempts) > 1 else None
    all_up = scene.workers_up_at is not None or scene.launch.elastic
    if newest and (not newest.over or newest.stopped_at or newest.succeeded) and (all_up or newest.stopped_at):
        waits_for_new_pod = newest.stopped_at and scene.launcher is not newest.pod
        short = before if before and before.failed and before.log and before.log.progress < 30 else None
        if not waits_for_new_pod and (launched(scene, newest, short) or newest.phase is None):
            return "running"
    launcher_waits = scene.launcher is not None and not scene.launcher.runs and not scene.launcher.pod.sketch
    if scene.launcher is None and scene.job.reported_state == "Running":
        return "running"
    return "pending" if not all_up or launcher_waits else "starting"

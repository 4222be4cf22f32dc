"""Jobs whose pods are never made: a bad manifest, a refusal, a queue, or an operator that does not act."""

import difflib
import re

from dashboard.diagnosis.finding import Finding, cite_event, cite_spec, cite_status
from dashboard.diagnosis.phrases import gist
from dashboard.diagnosis.rules.silence import at_least
from dashboard.diagnosis.scene import Scene
from dashboard.model.objects import Condition, Event, condition
from dashboard.model.report import Cause, Evidence

_REFUSALS: tuple[tuple[str, Cause, str], ...] = (
    (r"exceeded quota|failed quota", "quota", "The namespace's ResourceQuota refuses a pod"),
    (
        r"is invalid|Invalid value|Required value|validation|already exists|not managed by",
        "invalid-spec",
        "The job's manifest is refused",
    ),
    (
        r"[Ff]orbidden|denied the request|admission webhook|failed calling webhook",
        "forbidden",
        "The cluster refuses the job's pods",
    ),
)
_PASSING = re.compile(r"quota|serviceaccount|failed calling webhook|already exists|not managed by")
_NEVER_ADMITTED = re.compile(
    r"doesn't exist|does not exist|inactive|is stopped|not found|maximum capacity|can't be admitted|unavailable in ClusterQueue|doesn't match|untolerated taint"
)
_QUEUE_SHUT = re.compile(
    r"(?i)queue.{0,80}(not found|not exist|closed|is not open)|(unable|failed) to find.{0,20}queue"
)


def _pods_missing(scene: Scene) -> bool:
    wanted = scene.job.worker.count if scene.job.worker else 0
    return len(scene.workers) < wanted or not any(pod.role == "launcher" for pod in scene.pods)


def refused(scene: Scene) -> Finding | None:
    if not _pods_missing(scene):
        return None
    newest_pod = max(filter(None, (pod.pod.metadata.creation_timestamp for pod in scene.pods)), default=None)
    for event in reversed(scene.events):
        if (
            event.involved_object.kind in ("Pod", "Node", "Workload")
            or event.type == "Normal"
            or "being terminated" in event.message
        ):
            continue
        if newest_pod and event.last_at and (newest_pod - event.last_at).total_seconds() > 2:
            break  # Pods have been made since.
        if finding := _refusal(scene, event):
            return finding
    flaw = next((flaw for flaw in scene.job.flaws if flaw.fatal), None)
    if flaw and not scene.facts.pods and not scene.job.has_status:
        evidence = [cite_spec(scene.name, flaw.field, flaw.value or scene.name)]
        summary = f"The job's manifest is invalid at {flaw.field}, so no pod is made."
        return Finding(
            "invalid-spec",
            "likely",
            "wait",
            summary,
            evidence,
            [flaw.problem],
            since=scene.job.metadata.creation_timestamp,
        )
    return None


def _refusal(scene: Scene, event: Event) -> Finding | None:
    text = f"validation {event.message}" if event.reason == "ValidationError" else event.message
    for pattern, cause, opening in _REFUSALS:
        if re.search(pattern, text) and not ("already exists" in text and event.reason != "ErrResourceExists"):
            grace = scene.settings.startup_grace if _PASSING.search(text) else 0
            if not scene.due(event.first_at, grace):
                return None
            reason = re.sub(r"^.{0,200}?(is forbidden|is invalid|created failed|Error creating): ", "", event.message)
            reason = re.sub(r"^.{0,200}?(is forbidden|is invalid): ", "", reason)
            advice = [flaw.problem for flaw in scene.job.flaws if flaw.fatal] if cause == "invalid-spec" else []
            return Finding(
                cause,
                "confirmed",
                "wait",
                f"{opening}: {gist(reason, 300)}.",
                [cite_event(event)],
                advice,
                since=event.first_at,
            )
    return None


def operator_idle(scene: Scene) -> Finding | None:
    job, facts = scene.job, scene.facts
    created = job.metadata.creation_timestamp
    acted = job.has_status or facts.pods or facts.companions or facts.hostfiles or facts.events
    if acted or created is None or not scene.judge_waits or not scene.due(created, scene.settings.wait_grace):
        return None
    if "multikueue" in job.managed_by:
        return None  # It runs in another cluster.
    length = at_least(scene, created, scene.now, scene.settings.wait_grace)
    absent = Evidence("absence", scene.name, created, text=f"No status, no pods and no events for over {length}.")
    finding = Finding(
        "operator-idle",
        "likely",
        "wait",
        f"Nothing has acted on the job for over {length}: it has no status, no pods and no events.",
        [absent],
        since=created,
    )
    if job.managed_by:
        finding.summary += f" Its managedBy hands it to {gist(job.managed_by)}, so the usual operator leaves it alone."
        finding.evidence.append(cite_spec(scene.name, "spec.runPolicy.managedBy", job.managed_by))
        finding.advice.append("Remove `managedBy` from the manifest, or install the controller that it names.")
    return finding


def queue_reason(scene: Scene) -> str | None:
    """Why the job waits its turn in a queue, or None if it does not."""
    job, workload, group = scene.job, scene.companion("Workload"), scene.companion("PodGroup")
    if job.outcome:
        return None
    if job.suspended and job.kind != "Job" and (workload or job.queue):
        conditions = workload.status.conditions if workload else ()
        if (stop := condition(conditions, "Evicted")) and stop.reason == "Deactivated":
            return None
        waiting = condition(conditions, "QuotaReserved", "False") or condition(conditions, "Admitted", "False")
        queue = (workload and workload.spec.queue_name) or job.queue
        return f"It waits in Kueue's queue {queue}" + (
            f": {gist(waiting.message, 400)}." if waiting and waiting.message else "."
        )
    volcano = job.kind == "Job" or bool(group and "volcano" in group.api_version)
    if volcano and not job.suspended and not any(pod.node for pod in scene.pods):
        if (group and group.status.phase in ("Pending", "Inqueue")) or (not group and job.reported_state == "Pending"):
            said = next((e.message for e in reversed(scene.events) if e.involved_object.kind == "PodGroup"), "")
            stuck = group and condition(group.status.conditions, "Unschedulable")
            said = said or (stuck.message if stuck else "")
            return "It waits for Volcano to place all of its pods at once" + (f": {gist(said, 400)}." if said else ".")
    return None


def queue_refused(scene: Scene) -> Finding | None:
    workload = scene.companion("Workload")
    waiting = workload and condition(workload.status.conditions, "QuotaReserved", "False")
    if workload and waiting and _never(waiting):
        source, since, message = workload.metadata.name, waiting.last_transition_time, waiting.message
        evidence = cite_status(source, "status.conditions[QuotaReserved].message", message, since)
    elif event := next((e for e in reversed(scene.events) if _QUEUE_SHUT.search(e.message) and not workload), None):
        since, message, evidence = event.first_at, event.message, cite_event(event)
    else:
        return None
    if not scene.due(since, scene.settings.startup_grace):
        return None
    queue = (workload and workload.spec.queue_name) or scene.job.queue
    finding = Finding(
        "queue-refused",
        "confirmed",
        "wait",
        f"The queue {queue} will not admit the job as things stand: {gist(message, 300)}.",
        [evidence],
        since=since,
    )
    queues = scene.facts.head.contention.queues if scene.facts.head.contention else ()
    if queue not in queues and (near := difflib.get_close_matches(queue, queues, 1)):
        finding.advice.append(f"Did you mean `{near[0]}`? Set the label `kueue.x-k8s.io/queue-name: {near[0]}`.")
    return finding


def _never(waiting: Condition) -> bool:
    if waiting.reason in ("Inadmissible", "ExceedsMaxQuota", "Misconfigured", "NoMatchingFlavor"):
        return True
    # With several flavors, one that is merely busy is enough to wait for.
    return bool(_NEVER_ADMITTED.search(waiting.message)) and "unused quota" not in waiting.message


def evicted_by_queue(scene: Scene, eviction: Condition) -> Finding | None:
    workload = scene.companion("Workload")
    at = eviction.last_transition_time
    evidence = [
        cite_status(
            workload.metadata.name if workload else scene.name,
            "status.conditions[Evicted].message",
            eviction.message or eviction.reason,
            at,
        )
    ]
    if eviction.reason == "Preempted":
        advice = [
            "Kueue will admit it again when quota is free. To be preempted less, ask for a higher `kueue.x-k8s.io/priority-class`, or stay within your queue's own quota."
        ]
        return Finding(
            "preempted",
            "confirmed",
            "outside",
            "Kueue preempted the job to make room for another workload, and put it back in the queue.",
            evidence,
            advice,
            since=at,
        )
    if eviction.reason == "Deactivated":
        return None
    cause: Cause = "node-failure" if eviction.reason == "NodeFailures" else "evicted"
    advice = [
        "Its pods were not all Ready within Kueue's `waitForPodsReady.timeout`. The job's events say what held them up."
    ] * (eviction.reason == "PodsReadyTimeout")
    return Finding(
        cause,
        "confirmed",
        "outside",
        f"Kueue evicted the job ({eviction.reason}): {gist(eviction.message)}.",
        evidence,
        advice,
        since=at,
    )

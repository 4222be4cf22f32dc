"""Kueue and Volcano: why a job waits its turn, why it never will, and when it was thrown out."""

import difflib
import re

from dashboard.diagnosis.finding import Finding, cite_event, cite_status
from dashboard.diagnosis.phrases import gist
from dashboard.diagnosis.runs import Run
from dashboard.diagnosis.scene import Scene
from dashboard.model.objects import Condition, condition
from dashboard.model.report import Cause

_NEVER_ADMITTED = re.compile(
    r"doesn't exist|does not exist|inactive|is stopped|not found|maximum capacity|can't be admitted"
    r"|unavailable in ClusterQueue|doesn't match|untolerated taint"
)
_HOPELESS = ("Inadmissible", "ExceedsMaxQuota", "Misconfigured", "NoMatchingFlavor")
_QUEUE_SHUT = re.compile(
    r"(?i)queue.{0,80}(not found|not exist|closed|is not open)|(unable|failed) to find.{0,20}queue"
)
_EVICTION_ADVICE = {
    "Preempted": (
        "Kueue admits it again when quota is free. To be preempted less, ask for a higher "
        "`kueue.x-k8s.io/priority-class`, or stay within your queue's own quota."
    ),
    "PodsReadyTimeout": (
        "Its pods were not all Ready within Kueue's `waitForPodsReady.timeout`. The job's events say what held them up."
    ),
}


def queue_reason(scene: Scene) -> str | None:
    """Why the job waits its turn in a queue, or None if it does not."""
    if scene.job.suspended:
        return _in_kueue(scene)
    return None if any(pod.node for pod in scene.pods) else _in_volcano(scene)


def _because(message: str) -> str:
    return f": {gist(message, 400)}." if message else "."


def _queue(scene: Scene) -> str:
    workload = scene.companion("Workload")
    return (workload.spec.queue_name if workload else "") or scene.job.queue


def _kueue_says(scene: Scene, kind: str, status: str) -> Condition | None:
    workload = scene.companion("Workload")
    return condition(workload.status.conditions, kind, status) if workload else None


def _in_kueue(scene: Scene) -> str | None:
    stopped = _kueue_says(scene, "Evicted", "True")
    if scene.job.kind == "Job" or not _queue(scene) or (stopped and stopped.reason == "Deactivated"):
        return None
    waiting = _kueue_says(scene, "QuotaReserved", "False") or _kueue_says(scene, "Admitted", "False")
    return f"It waits in Kueue's queue {_queue(scene)}{_because(waiting.message if waiting else '')}"


def _in_volcano(scene: Scene) -> str | None:
    group = scene.companion("PodGroup")
    if group:
        held_back = "volcano" in group.api_version and group.status.phase in ("Pending", "Inqueue")
    else:
        held_back = scene.job.kind == "Job" and scene.job.reported_state == "Pending"
    if not held_back:
        return None
    said = next((e.message for e in reversed(scene.events) if e.involved_object.kind == "PodGroup"), "")
    stuck = condition(group.status.conditions, "Unschedulable") if group else None
    return f"It waits for Volcano to place all of its pods at once{_because(said or (stuck.message if stuck else ''))}"


def queue_refused(scene: Scene) -> Finding | None:
    workload, waiting = scene.companion("Workload"), _kueue_says(scene, "QuotaReserved", "False")
    if workload and waiting and _never(waiting):
        since, message = waiting.last_transition_time, waiting.message or waiting.reason
        said = cite_status(workload.metadata.name, "status.conditions[QuotaReserved].message", message, since)
    elif not workload and (event := next((e for e in reversed(scene.events) if _QUEUE_SHUT.search(e.message)), None)):
        since, message, said = event.first_at, event.message, cite_event(event)
    else:
        return None
    if not scene.due(since, scene.settings.startup_grace):
        return None
    queue, around = _queue(scene), scene.facts.head.contention
    summary = f"The queue {queue} will not admit the job as things stand{_because(message)}"
    near = difflib.get_close_matches(queue, around.queues, 1) if around and queue not in around.queues else []
    advice = [f"Did you mean `{name}`? Set the label `kueue.x-k8s.io/queue-name: {name}`." for name in near]
    return Finding("queue-refused", "confirmed", "wait", summary, [said], advice, since=since)


def _never(waiting: Condition) -> bool:
    # With several flavors, one that is merely busy is enough to wait for.
    only_busy = "unused quota" in waiting.message
    return waiting.reason in _HOPELESS or (bool(_NEVER_ADMITTED.search(waiting.message)) and not only_busy)


def evicted_now(scene: Scene) -> Finding | None:
    eviction = _kueue_says(scene, "Evicted", "True")
    return _evicted(scene, eviction) if eviction else None


def evicted_during(scene: Scene, run: Run) -> Finding | None:
    for eviction in scene.facts.head.evictions:
        at = eviction.last_transition_time
        if at and run.stopped_at and abs((run.stopped_at - at).total_seconds()) <= 30:
            return _evicted(scene, eviction)
    return None


def _evicted(scene: Scene, eviction: Condition) -> Finding | None:
    if eviction.reason == "Deactivated":
        return None
    workload, at = scene.companion("Workload"), eviction.last_transition_time
    source = workload.metadata.name if workload else scene.name
    said = cite_status(source, "status.conditions[Evicted].message", eviction.message or eviction.reason, at)
    cause: Cause = "node-failure" if eviction.reason == "NodeFailures" else "evicted"
    summary = f"Kueue evicted the job ({eviction.reason}){_because(eviction.message)}"
    if eviction.reason == "Preempted":
        cause, summary = "preempted", "Kueue preempted the job to make room for another, and put it back in the queue."
    advice = [text for reason, text in _EVICTION_ADVICE.items() if reason == eviction.reason]
    return Finding(cause, "confirmed", "outside", summary, [said], advice, since=at)

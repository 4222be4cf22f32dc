"""What ended or ails one attempt. The earliest cause wins, and outside beats inside."""

from datetime import timedelta

from msgspec.structs import replace

from dashboard.diagnosis.finding import Finding, cite_status
from dashboard.diagnosis.inside import refine
from dashboard.diagnosis.phrases import gist
from dashboard.diagnosis.rules.launching import add_context, ran_on_launcher
from dashboard.diagnosis.rules.losses import Loss, as_finding, back_at
from dashboard.diagnosis.rules.memory import explain_bus_error, explain_kill, memory_limit
from dashboard.diagnosis.rules.messages import from_messages
from dashboard.diagnosis.rules.silence import beat, longest_pause, quiet_for, quiet_since, silent_hang, stall_threshold
from dashboard.diagnosis.rules.trouble import Message, last_lines, tail_texts, trouble
from dashboard.diagnosis.runs import Run
from dashboard.diagnosis.scene import Scene
from dashboard.model.access import from_log

_LOG_DELAY = 10
"""A container's end can be reported before its last lines have been read."""
_STATE = "status.containerStatuses[0].state.terminated"


def explain(scene: Scene, run: Run, losses: list[Loss]) -> Finding | None:
    spell = trouble(scene, run)
    own = from_messages(scene, run, spell) if spell else None
    if lost := _losses_during(scene, run, losses, own):
        finding: Finding | None = as_finding(scene, run, lost)
    elif own and _has_settled(scene, run, spell, own):
        finding = _launcher_killed(scene, run) if own.vague else None
        finding = finding or add_context(scene, run, _as_stall(run, spell, own))
    elif run.failed:
        finding = _launcher_killed(scene, run) or _unexplained(scene, run, spell)
    else:
        finding = ran_on_launcher(scene, run) or (None if run.over and not run.stopped_at else silent_hang(scene, run))
    if finding:
        finding.attempt, finding.ends_run = run.number, any(message.fatal for message in spell)
        if finding.signal == 9:
            finding = explain_kill(scene, run, finding)
        elif finding.signal == 7:
            finding = explain_bus_error(scene, run, finding)
    return refine(scene, run, finding)


def _losses_during(scene: Scene, run: Run, losses: list[Loss], own: Finding | None) -> list[Loss]:
    """Those that ended this attempt, or that it tripped over at launch."""
    if run.succeeded and not own:
        return []
    unclear = own is None or own.vague or own.heals
    end = run.stopped_at or run.ended_at
    found = []
    for loss in losses:
        if loss.pod and loss.pod.role == "launcher" and loss.pod is not run.pod:
            continue
        if loss.at is None or run.started_at is None:
            if unclear and (run.over or own or run is scene.attempts[-1]):
                found.append(loss)
        elif loss.at < run.started_at - timedelta(seconds=1):
            back = back_at(scene, loss)
            # A new pod's name takes a few seconds to reach DNS.
            absent = back is None or run.started_at <= back + timedelta(seconds=15)
            if absent and unclear and (run.failed or own):
                found.append(loss)
        elif _struck(scene, run, loss, own, unclear) and (
            end is None or loss.at <= end + _lateness(loss, run, unclear)
        ):
            found.append(loss)
    return found


def _lateness(loss: Loss, run: Run, unclear: bool) -> timedelta:
    """How long after an attempt's end Kubernetes may date the loss that ended it."""
    if run.stopped_at or (loss.pod is run.pod and loss.cause == "pod-deleted") or not unclear:
        return timedelta()
    return timedelta(seconds=90 if loss.cause == "node-failure" else 30 if loss.cause == "evicted" else 2)


def _struck(scene: Scene, run: Run, loss: Loss, own: Finding | None, unclear: bool) -> bool:
    at = loss.at or scene.now
    if run.heard_at and run.heard_at > at + timedelta(seconds=45):
        return False  # The job worked on without that pod.
    if own and not unclear:
        return at <= (own.since or run.ended_at or at) + timedelta(seconds=1)
    if run.alive and not own and loss.pod is not run.pod:
        if scene.launch.elastic or loss.until:
            return False
        if loss.cause == "container-start":
            # Workers that run their own program end just before the launcher does.
            return scene.due(at, 30)
    return True


def _has_settled(scene: Scene, run: Run, spell: list[Message], own: Finding) -> bool:
    """A program can log an error and carry on. Unless the message is fatal, wait to see whether it does."""
    fatal = any(message.fatal for message in spell)
    if run.succeeded or (
        scene.launch.elastic and run.alive and not quiet_for(scene, run, own.since, scene.settings.wait_grace)
    ):
        return run.succeeded and any(m.signature.role == "exit" for m in spell)
    if own.cause == "unknown":
        # mpirun announces an abort a second or two before it names the rank.
        return not run.failed and not run.stopped_at and scene.due(own.since, _LOG_DELAY)
    if fatal or run.failed or own.heals:
        return True
    if own.since is None or not scene.judge_waits:
        return not run.stopped_at
    since = max(own.since, quiet_since(run) or own.since)
    threshold = stall_threshold(scene, run) or 10 * scene.settings.stall_after
    if own.cause == "hang":
        return scene.stall_floor is not None and quiet_for(
            scene, run, since, min(threshold, max(120, 2.5 * longest_pause(scene, run)))
        )
    every = beat(run.log)
    usual = 4 * max(every, longest_pause(scene, run)) if every is not None else threshold if own.family == "rank" else 0
    patience = scene.settings.wait_grace if every is None and own.cause != "application-error" else threshold
    return quiet_for(scene, run, since, min(patience, threshold, max(30, usual)))


def _as_stall(run: Run, spell: list[Message], own: Finding) -> Finding:
    """A collective that only warns leaves the job alive; one that timed out has ended it."""
    if own.cause != "hang" or run.failed or any(message.fatal for message in spell):
        return own
    repeats = max(message.hit.count for message in spell)
    return replace(own, family="stall", confidence="likely" if repeats > 1 or own.since else "possible")


def _launcher_killed(scene: Scene, run: Run) -> Finding | None:
    phase, name = run.phase, run.pod.name
    if phase is None or not run.failed:
        return None
    if phase.reason == "OOMKilled":
        limit = memory_limit(scene, run.pod)
        evidence = [cite_status(name, f"{_STATE}.reason", phase.reason, run.ended_at), *([limit] if limit else [])]
        summary = f"The launcher {name} was killed for " + (
            f"passing its {limit.quote} memory limit." if limit else "lack of memory."
        )
        return Finding("out-of-memory", "confirmed", "rank", summary, evidence, pods=[name], since=run.ended_at)
    if phase.reason in ("StartError", "ContainerCannotRun") and phase.message:
        missing = "not found" in phase.message or "no such file" in phase.message
        evidence = [cite_status(name, f"{_STATE}.message", phase.message, run.ended_at)]
        summary = f"The launcher's container cannot start: {gist(phase.message.rpartition('container process: ')[2])}."
        advice = [
            "Check the launcher's `command` against what its image holds; give the program's full path."
        ] * missing
        return Finding(
            "container-start", "likely", "launch", summary, evidence, advice, pods=[name], since=run.ended_at
        )
    return None


def _unexplained(scene: Scene, run: Run, spell: list[Message]) -> Finding | None:
    log = run.log
    unread = log is None or not log.lines or (log.cursor is not None and log.state != "ended")
    newest = run.restart == max(run.pod.runs, default=run.restart)
    if unread and newest and not (log and log.state in ("ended", "unavailable")) and scene.judge_waits:
        if not scene.due(run.pod.noticed_at, _LOG_DELAY):
            return None
    how = f"exited with status {run.exit_code}" if run.exit_code else "failed"
    evidence = [*(message.evidence for message in spell[:2]), *last_lines(log)]
    if run.exit_code:
        evidence.append(cite_status(run.pod.name, f"{_STATE}.exitCode", run.exit_code, run.ended_at))
    elif not evidence:
        evidence.append(cite_status(run.pod.name, "metadata.name", run.pod.name, run.ended_at))
    if log and log.tail:
        summary = (
            f"The launcher {how}, and no rule knows why. Its last line was: {from_log(gist(tail_texts(log)[-1], 160))}."
        )
    elif log and log.state != "unavailable" and (log.lines or log.followed or log.state == "ended"):
        summary = f"The launcher {how} without saying why."
    else:
        summary = f"The launcher {how}, and its log is not available."
    brief = run.started_at and run.ended_at and run.ended_at - run.started_at <= timedelta(seconds=15)
    unseen_retry = bool(brief) and not (log and log.lines) and run.exit_code == 255
    return Finding(
        "unknown",
        "possible",
        "launch" if unseen_retry else "rank",
        summary,
        evidence,
        since=run.ended_at,
        vague=True,
        heals=unseen_retry,
    )

"""Which attempt's finding still speaks for the job. Verdicts do not flap, and early retries are no fault."""

import itertools
from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import LONGEST_HOLD, AttemptFacts, got_going, hold_seconds, latest
from dashboard.diagnosis.context.errors import ended_by_log
from dashboard.diagnosis.context.groups import has_stepped
from dashboard.diagnosis.context.job import JobContext, derived
from dashboard.diagnosis.context.progress import progress_of
from dashboard.diagnosis.context.samples import probed_ranks
from dashboard.diagnosis.context.unfollowed import tails_are_awaited
from dashboard.diagnosis.context.waits import has_lasted
from dashboard.diagnosis.rules.finding import Finding
from dashboard.diagnosis.rules.registry import attempt_findings
from dashboard.diagnosis.selection.select import Decision, select
from dashboard.model.objects import condition
from dashboard.model.units import EPOCH

_LAUNCH_SECONDS = 20
"""A quiet attempt that has lived this long has launched: ssh gives up after ten tries, a second apart."""

Findings = Mapping[AttemptFacts, Finding | None]


@derived
def decide(ctx: JobContext, run: AttemptFacts) -> Decision:
    """What ended or ails one attempt."""
    findings = attempt_findings(ctx, run)
    if tails_are_awaited(ctx, run):
        effect = "It may be the effect of a fault in a pod whose log is still being fetched."
        findings = [replace(f, unready=f.unready or effect) if f.symptom else f for f in findings]
    return select(ctx, findings)


def lifetime(ctx: JobContext, run: AttemptFacts) -> float:
    end = run.stopped_at or run.ended_at or ctx.now
    return (end - run.started_at).total_seconds() if run.started_at else 0


def _has_lived(ctx: JobContext, run: AttemptFacts, seconds: float) -> bool:
    if run.started_at is None:
        listed_age = run.pod.pod.age if run.alive and not run.restart else None
        return bool(run.log and run.log.output) or (listed_age or 0) >= seconds
    return ctx.due(run.started_at, seconds) if run.alive else lifetime(ctx, run) >= seconds


def launched(ctx: JobContext, run: AttemptFacts, failed_launch: AttemptFacts | None = None) -> bool:
    """Whether its ranks run. What a failed launch printed too, such as a script's banner, proves nothing."""
    if run.succeeded or probed_ranks(ctx, run):
        return True
    if run.members and _waits_for_peers(ctx, run):
        return False
    stuck = decide(ctx, run).logged
    if stuck and (stuck.heals or (stuck.family == "launch" and ended_by_log(ctx, run))):
        return False
    if has_stepped(ctx.facts, run):
        return True
    banner = failed_launch.log.output if failed_launch and failed_launch.log else 0
    return bool(run.log and run.log.output > banner) or (
        run.phase is not None and _has_lived(ctx, run, _LAUNCH_SECONDS)
    )


def _waits_for_peers(ctx: JobContext, run: AttemptFacts) -> bool:
    """Some pods of the group run again while others are missing, or still hang in the attempt before."""
    winner = decide(ctx, run).winner
    if len(run.members) < ctx.fewest_workers or (winner and winner.rule == "rendezvous"):
        return True
    old = any(member.carried_over and member.log and member.log.output for member in run.members)
    if old and run.log and not run.log.stamped:
        # With no times, the steps of a pod that lived on are this attempt's only if no earlier one got that far.
        earlier = [other for other in ctx.attempts if other.number < run.number]
        worked = got_going(run) or any(has_stepped(ctx.facts, other) for other in earlier)
        first_to_meet = all(_never_joined(decide(ctx, other).logged) for other in earlier)
        return not (has_stepped(ctx.facts, run) or (worked and first_to_meet))
    heard_since = run.heard_at and run.started_at and run.heard_at > run.started_at + timedelta(seconds=10)
    return old and not (heard_since or has_stepped(ctx.facts, run))


def _never_joined(finding: Finding | None) -> bool:
    """A pod could not find or reach the rendezvous."""
    signature = finding.event.signature if finding and finding.event else None
    return bool(signature and "rendezvous" in signature.topics and not signature.generic)


def active_finding(ctx: JobContext, findings: Findings) -> Finding | None:
    """Walk back from the newest attempt to the first finding that no later attempt has cleared."""
    later: list[AttemptFacts] = []
    fallback: tuple[AttemptFacts, Finding] | None = None
    for run in reversed(ctx.attempts):
        finding = findings[run]
        if finding is None:
            later.append(run)
            continue
        stall_is_over = finding.family == "stall" and (later or (run.stopped_at and _replaced(ctx, run)))
        if stall_is_over or any(_clears(ctx, retry, run, finding) for retry in later):
            break
        if finding.heals and not _has_lasted(ctx, run, findings):
            continue
        if ctx.job.elastic and finding.symptom and any(member.restarted for member in run.members):
            continue  # It lost a peer and went on, as it is meant to.
        if _is_aftermath(run, finding):
            if fallback is None or _tells_why_unmet(finding, fallback[1]):
                fallback = run, finding
            continue
        if fallback and not _is_aftermath(*fallback) and not _same_story(fallback, run, finding):
            break
        if not _incomplete(ctx, run, finding):
            return finding
        fallback = fallback or (run, finding)
    return fallback[1] if fallback else None


def _replaced(ctx: JobContext, run: AttemptFacts) -> bool:
    return (ctx.launcher if ctx.has_launcher else ctx.facts.newest.get(run.pod.name)) is not run.pod


def _is_aftermath(run: AttemptFacts, finding: Finding) -> bool:
    """Pods restart one by one after a failure, and the first ones back fail again for want of the others."""
    return bool(run.members) and (finding.symptom or finding.rule in ("rendezvous", "silence")) and not got_going(run)


def _tells_why_unmet(earlier: Finding, later: Finding) -> bool:
    """Back-offs put the pods out of step, so that later attempts only time out."""
    return earlier.rule == later.rule == "rendezvous" and later.symptom and not (later.pods or earlier.symptom)


def _incomplete(ctx: JobContext, run: AttemptFacts, finding: Finding) -> bool:
    """Its log is missing, or names no rank. The attempt before may say more of the same fault."""
    if finding.cause == "unknown":
        return not (run.log and run.log.lines)
    return ended_by_log(ctx, run) and finding.family == "rank" and not finding.ranks


def _same_story(newer: tuple[AttemptFacts, Finding], run: AttemptFacts, finding: Finding) -> bool:
    retry, vaguer = newer
    if vaguer.cause == "unknown":
        return retry.exit_code == run.exit_code
    same_place = vaguer.pods == finding.pods if vaguer.pods else retry.alive
    return vaguer.cause == finding.cause and same_place


def _clears(ctx: JobContext, retry: AttemptFacts, run: AttemptFacts, finding: Finding) -> bool:
    if retry.succeeded:
        return True
    if retry.failed:
        return False  # Its own finding is still to come.
    if retry.members and _waits_for_peers(ctx, retry):
        return False
    if finding.rule == "rendezvous" and not (retry.heard_at or has_stepped(ctx.facts, retry)):
        # Pods wait for each other in silence, so silence shows nothing until it has outlasted the time-out.
        return _has_lived(ctx, retry, hold_seconds(lifetime(ctx, run))) and launched(ctx, retry)
    if retry.members and _never_joined(finding) and finding.symptom:
        return launched(ctx, retry)
    if retry.members and finding.family == "rank" and not _has_worked_longer(ctx, retry, run):
        return _has_lived(ctx, retry, LONGEST_HOLD)
    if finding.family == "rank":
        return retry.started_at is not None and _has_lived(ctx, retry, hold_seconds(lifetime(ctx, run)))
    if retry.stopped_at and lifetime(ctx, retry) < _LAUNCH_SECONDS and ctx.job.outcome:
        return False
    return launched(ctx, retry, run if finding.family == "launch" or run.began_after(finding.since) else None)


def _has_worked_longer(ctx: JobContext, retry: AttemptFacts, run: AttemptFacts) -> bool:
    """Counted from the first step, since new pods may take longer to start than the failure took to come."""
    before, now = progress_of(ctx, run), progress_of(ctx, retry)
    if before is None or now is None:
        return before is None
    first, last = before.counter.first.at, before.counter.last.at
    worked = (last - first).total_seconds() if first and last and now.log is not before.log else 0
    return not retry.alive or ctx.due(retry.clock(now.counter.first.at), hold_seconds(worked))


def _has_lasted(ctx: JobContext, run: AttemptFacts, findings: Findings) -> bool:
    """Whether a fault that is normal while workers come up has outlasted that."""
    if ctx.job.outcome == "failed" or run.started_at is None or run.phase is None:
        return ctx.workers_up_at is not None or not ctx.workers or ctx.job.outcome == "failed"
    up_at = ctx.workers_up_at
    if up_at is None:
        return False
    ready = [condition(pod.pod.status.conditions, "Ready", None) for pod in ctx.workers]
    if ready and all(c and c.status == "True" for c in ready):
        ready_at = max((c.last_transition_time or EPOCH for c in ready if c), default=EPOCH)
        # It was tried too early, and Kubernetes' back-off has not let it try since.
        too_early = run.failed and run.started_at <= max(up_at, ready_at) + timedelta(seconds=10)
        if too_early and not ctx.due(run.ended_at, min(10 * 2 ** min(run.number, 6), 360) + 15):
            return False
    # Early retries end within seconds of the workers' start. A back-off long after that shows a lasting fault.
    backs_off = run.over and run.number > 1 and (run.ended_at or up_at) - up_at > timedelta(seconds=15)
    return has_lasted(ctx, max(_streak_start(ctx, run, findings), up_at), ctx.settings.startup_grace, backs_off)


def _streak_start(ctx: JobContext, run: AttemptFacts, findings: Findings) -> datetime:
    """When the unbroken series of such failures began, counting attempts that were never seen."""
    start = run
    for earlier in reversed([other for other in ctx.attempts if other.number < run.number]):
        finding = findings[earlier]
        if finding is None or not finding.heals:
            return start.started_at or ctx.now
        start = earlier
    unseen = start.pod.pod.metadata.creation_timestamp if start.restart else None
    return unseen or start.started_at or ctx.now


def early_retries(ctx: JobContext, findings: Findings, verdict: Finding | None) -> set[AttemptFacts]:
    """The attempts in each series of healing faults that neither is the job's verdict nor outlasted the grace."""
    early: set[AttemptFacts] = set()
    for heals, series in itertools.groupby(ctx.attempts, lambda run: bool((f := findings[run]) and f.heals)):
        runs = list(series)
        began, ended = latest(runs[0].started_at, ctx.workers_up_at), runs[-1].ended_at
        lasted = began and ended and (ended - began).total_seconds() >= ctx.settings.startup_grace
        if heals and not (lasted and ctx.workers_up_at) and not any(findings[run] is verdict for run in runs):
            early.update(runs)
    return early

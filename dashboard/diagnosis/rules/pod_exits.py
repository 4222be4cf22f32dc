"""With no launcher: pods that ended, and whose logs do not say why."""

from datetime import datetime, timedelta

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import LogEvent, ended_by_log, last_lines, shown, tail_texts, unrecovered_errors
from dashboard.diagnosis.context.exits import CRASH_SIGNALS
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.placement import placement_of
from dashboard.diagnosis.evidence import TERMINATED, cite_status
from dashboard.diagnosis.phrases import gist, sentence, signal_name, who
from dashboard.diagnosis.rules.collectives import UNEVEN_STEPS
from dashboard.diagnosis.rules.finding import Finding, family_of
from dashboard.diagnosis.rules.launcher import cite_end, log_is_on_its_way
from dashboard.model.access import from_log
from dashboard.model.report import Cause, Confidence
from dashboard.model.units import EPOCH

_WHO_STOPPED_IT = "That is how a deletion, an eviction or a preemption looks from inside. The pod's events say which."
_CLOCKS_DIFFER = timedelta(seconds=30)


def wordless_exit(ctx: JobContext, run: AttemptFacts) -> Finding | None:
    """Victims say that they lost a peer, so a pod that failed without a word is where it began."""
    code = run.exit_code
    if not (run.group and run.failed and code and run.log and run.log.lines) or run.pod.deleting_at:
        return None
    if code in (137, 143) or unrecovered_errors(ctx, run) or log_is_on_its_way(ctx, run):
        return None
    ranks, pods = _culprits(ctx, run)
    evidence = [cite_status(run.pod.name, f"{TERMINATED}.exitCode", code, run.ended_at), *last_lines(run.log, 3)]
    if (signal := code - 128) in CRASH_SIGNALS or signal == 6:
        summary = sentence(f"{who(ranks, pods)} crashed with {signal_name(signal)}")
        return Finding("fatal-signal", "crash", "likely", "rank", summary, evidence, [], ranks, pods, run.ended_at)
    cause: Cause = "missing-program" if code in (126, 127) else "application-error"
    last = from_log(gist(tail_texts(run.log)[-1], 160)) if run.log.tail else ""
    summary = sentence(f"{who(ranks, pods)} exited with status {code}") + (
        f" Its last line was: {last}." if last else ""
    )
    return Finding("exit-status", cause, "likely", family_of(cause), summary, evidence, [], ranks, pods, run.ended_at)


def missing_peer(ctx: JobContext, run: AttemptFacts) -> Finding | None:
    """Every pod but one lost a peer. That one was stopped, finished early, or went silent."""
    if len(run.members) < max(ctx.fewest_workers, 2) or not (run.failed or ended_by_log(ctx, run)):
        return None
    if ctx.job.elastic and not run.failed:
        return None  # It is meant to go on without a peer.
    lost = {member: _lost_peer(ctx, member) or _outwaited(ctx, member) for member in run.members}
    others = [member for member, said in lost.items() if said is None]
    if len(others) != 1 or others[0].stopped_at or not all(member.log and member.log.lines for member in run.members):
        return None
    peer, said = others[0], next(filter(None, lost.values()))
    errors = unrecovered_errors(ctx, peer)
    finished = shown(ctx, peer.log, "ranks-finished")
    stop = next((m for m in errors if m.signature.stops), None)
    ranks, pods = _culprits(ctx, peer)
    name, then = peer.pod.name, "and the other pods then lost it"
    cause: Cause
    if stop:
        cause, evidence, advice = "killed", [stop.evidence], [_WHO_STOPPED_IT]
        summary = f"{name} was sent a signal from outside that stopped its ranks, {then}."
    elif finished or peer.succeeded:
        cause, advice = "application-error", [UNEVEN_STEPS]
        evidence = [m.evidence for m in finished[:1]] or last_lines(peer.log, 2)
        summary = f"The ranks on {name} finished while the others still worked, {then}."
    elif not errors and not peer.alive:
        cause, evidence, advice = "worker-lost", last_lines(peer.log, 2), []
        summary = (
            f"The log of {name} ends without a word, while every other pod lost a peer: it most likely died first."
        )
    else:
        return None
    confidence: Confidence = "likely" if cause != "worker-lost" or len(run.members) > 2 else "possible"
    since = run.clock(said.hit.at)
    return Finding(
        "missing-peer",
        cause,
        confidence,
        "rank",
        summary,
        [*evidence, said.evidence],
        advice,
        ranks,
        pods,
        since,
        symptom=True,
    )


def _lost_peer(ctx: JobContext, run: AttemptFacts) -> LogEvent | None:
    """Its message, if that is all that went wrong in this pod. One that also states a fault of the network is not."""
    errors = unrecovered_errors(ctx, run)
    if any(m.signature.role == "cause" for m in errors) or shown(ctx, run.log, "ranks-finished"):
        return None
    return next((m for m in errors if m.signature.weak and m.signature.cause in ("network", "launch-error")), None)


def _outwaited(ctx: JobContext, run: AttemptFacts) -> LogEvent | None:
    """Its time-out, if that came long after another pod was stopped. NCCL often does not notice that a peer is gone."""
    errors = unrecovered_errors(ctx, run)
    wait = next((m for m in errors if m.signature.cause == "hang"), None)
    waited_until = wait and (wait.hit.at or wait.printed_at)
    if not waited_until or any(m.signature.role == "cause" and not m.signature.weak for m in errors):
        return None
    stops = (m.hit.at or m.printed_at for m in unrecovered_errors(ctx, run.whole) if m.signature.stops)
    return wait if any(at and waited_until - at > _CLOCKS_DIFFER for at in stops) else None


def signalled_peer(ctx: JobContext, run: AttemptFacts) -> Finding | None:
    """One pod's program caught SIGTERM and left the collectives, so every pod waits or loses a peer, itself too."""
    errors = unrecovered_errors(ctx, run) if run.members else []
    effect = next((m for m in errors if m.signature.cause in ("hang", "network")), None)
    signals = [(member, m) for member in run.members for m in shown(ctx, member.log, "signalled")] if effect else []
    if effect is None or sum(m.hit.count for _, m in signals) != 1:
        return None
    peer, signal = signals[0]
    since = peer.clock(signal.hit.at)
    if since is None or not all(_only_waited_since(ctx, member, since) for member in run.members):
        return None
    ranks, pods = _culprits(ctx, peer)
    summary = f"{peer.pod.name} was sent SIGTERM from outside, and the ranks then failed in a collective."
    evidence, advice = [signal.evidence, effect.evidence], [_WHO_STOPPED_IT]
    return Finding(
        "missing-peer", "killed", "likely", "rank", summary, evidence, advice, ranks, pods, since, symptom=True
    )


def _only_waited_since(ctx: JobContext, run: AttemptFacts, since: datetime) -> bool:
    """Whether it had no error before that moment, and did no work between that and its first error."""
    first = next(iter(unrecovered_errors(ctx, run)), None)
    if first is None:
        return (run.heard_at or since) - since < _CLOCKS_DIFFER
    failed_at, printed_at = run.clock(first.hit.at), run.clock(first.hit.output_at) or since
    if failed_at is None or failed_at <= since:
        return False
    # A progress bar's line is stamped only when the error ends it.
    return printed_at - since < _CLOCKS_DIFFER or failed_at - printed_at < timedelta(seconds=1)


def unexplained_group(ctx: JobContext, run: AttemptFacts) -> Finding | None:
    failed = sorted((member for member in run.members if member.failed), key=lambda member: member.ended_at or EPOCH)
    if not (run.failed and failed) or log_is_on_its_way(ctx, failed[0]):
        return None
    first = failed[0]
    how = f"exited with status {first.exit_code}" if first.exit_code else "ended"
    said = cite_status(first.pod.name, f"{TERMINATED}.exitCode", first.exit_code, first.ended_at)
    evidence = [
        *last_lines(first.log),
        said if first.exit_code else cite_end(first),
    ]
    why = "no rule knows why" if first.log and first.log.lines else "its log is not available"
    summary = f"{first.pod.name} {how}{' first' * (len(failed) > 1)}, and {why}."
    pods = [first.pod.name] if len(failed) == 1 else []
    return Finding(
        "failed-attempt",
        "unknown",
        "possible",
        "rank",
        summary,
        evidence,
        pods=pods,
        since=first.ended_at,
        symptom=True,
    )


def _culprits(ctx: JobContext, run: AttemptFacts) -> tuple[list[int], list[str]]:
    placement = placement_of(ctx, run)
    ranks = placement.ranks_on(run.pod.host) if placement.basis != "unknown" else []
    return ranks if len(ranks) == 1 else [], [run.pod.name]

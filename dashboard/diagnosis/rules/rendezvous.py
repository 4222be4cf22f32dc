"""With no launcher: a group whose nodes never all met, from what every pod's log and command say."""

import re
from datetime import timedelta

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import LogEvent, ended_by_log, unrecovered_errors
from dashboard.diagnosis.context.groups import has_stepped
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.store_waits import dialled_pod, stated_wait
from dashboard.diagnosis.evidence import cite_spec
from dashboard.diagnosis.phrases import counted, gist, listed
from dashboard.diagnosis.rules.finding import Details, Finding
from dashboard.diagnosis.rules.late_pods import START_TOGETHER, unless_late
from dashboard.diagnosis.runtimes.launch import short_host
from dashboard.model.access import from_log
from dashboard.model.report import Cause, Confidence

_LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0")
_LOOKUP_INTERVAL = timedelta(seconds=2)
_ENDPOINT_ADVICE = "Point `--rdzv-endpoint` or MASTER_ADDR at the first pod, by its name in the job's headless Service."


def failed_rendezvous(ctx: JobContext, run: AttemptFacts) -> Finding | None:
    # PyTorch puts a rank before a line only once its process group exists.
    errors = unrecovered_errors(ctx, run) if run.members else []
    said = [m for m in errors if "rendezvous" in m.signature.topics and m.hit.app_rank is None]
    met = any(m.hit.app_rank is not None and m.signature.cause for m in errors) or _have_met(ctx, run)
    # Only the store's host waits for all, so the ranks that did join may have gone on.
    host_gave_up = any(m.signature.cause == "hang" and m.hit.origin == "uncaught" for m in said)
    met = met and (not host_gave_up or has_stepped(ctx.facts, run))
    if not run.members or run.succeeded or (met and not (said and ctx.job.elastic)):
        return None  # Only an elastic job's nodes meet again and again.
    gave_up = run.failed or ended_by_log(ctx, run) or any(m.signature.role == "cause" for m in said)
    waited = (
        ctx.judge_waits and ctx.workers_up_at is not None and ctx.due(ctx.workers_up_at, ctx.settings.startup_grace)
    )
    stuck = (said and gave_up) or waited
    if stuck and (mistake := _mistake(ctx, run)):
        evidence = [*mistake.evidence, *(m.evidence for m in said[:1])]
        confidence: Confidence = "confirmed" if said else "likely"
        summary = " ".join(mistake.sentences)
        return Finding(
            "rendezvous", "launch-error", confidence, "launch", summary, evidence, mistake.advice, since=run.started_at
        )
    if not said:
        return None
    said = _without_passing_dns(ctx, said)
    first = {m.signature.cause: m for m in reversed(said) if not m.signature.generic}
    if "network" in first and not first["network"].signature.weak and first["network"].signature.role == "cause":
        return None  # Such as a port in use, which is an error of its own.
    if "dns" in first or ("network" in first and gave_up):
        cause: Cause = "dns" if "dns" in first else "network"
        unreachable = _unreachable(ctx, run, first[cause], cause, [m for m in said if m.signature.cause == cause])
        failures = [m for m in said if m.signature.cause in ("dns", "network") and not m.signature.generic]
        if found := unless_late(ctx, run, unreachable, failures):
            return found
    return _not_joined(ctx, run, first["hang"], said) if "hang" in first else None


def _without_passing_dns(ctx: JobContext, said: list[LogEvent]) -> list[LogEvent]:
    """A pod's name is missing before it is Ready and after it has ended. What counts is why the first try timed out."""
    timeouts = (m for m in reversed(said) if m.signature.cause == "network" and not m.signature.generic)
    first_tries = {m.log.stream.key: m.hit.at for m in timeouts if m.hit.at and stated_wait(m) is not None}
    for m in said:
        timed_out_at = first_tries.get(m.log.stream.key)
        if m.signature.cause != "dns" or timed_out_at is None:
            continue
        named = dialled_pod(ctx, m)
        if named and named.name == m.log.stream.pod:
            return said  # A c10d host that cannot resolve its own name opens no store, and waits for one itself.
        if "timed_out" in m.hit.captures and m.hit.at and abs(timed_out_at - m.hit.at) <= _LOOKUP_INTERVAL:
            del first_tries[m.log.stream.key]
    return [m for m in said if m.signature.cause != "dns" or m.log.stream.key not in first_tries]


def _have_met(ctx: JobContext, run: AttemptFacts) -> bool:
    """Whether the ranks have met: they print steps, or lines that bear their rank."""
    return has_stepped(ctx.facts, run) or any(m.log and m.log.tagged and not m.carried_over for m in run.members)


def _mistake(ctx: JobContext, run: AttemptFacts) -> Details | None:
    """Something in the pods' own commands that keeps them from ever meeting."""
    pods = [(m.pod, m.pod.pod.member.torchrun) for m in run.members if m.pod.pod.member and m.pod.pod.member.torchrun]
    count = sum(group.count for group in ctx.job.rank_groups)
    if not pods or ctx.job.count_is_guess or not count:
        return None
    pod, own = max(pods, key=lambda pair: pair[1].min_nodes or 0)
    cited = [cite_spec(pod.name, "spec.containers[0].name", pod.pod.spec.main.name)]
    if own.starter == "torchrun" and (own.min_nodes or 0) > count:
        summary = f"torchrun waits for {own.min_nodes} nodes, and the job has only {counted(count, 'pod')}."
        return Details([summary], cited, [f"Set `--nnodes` to {count}, or raise the number of replicas."])
    if len(pods) > 1 and all(
        (own.min_nodes or 0) > 1 and own.endpoint.partition(":")[0] in _LOOPBACK for _, own in pods
    ):
        summary = f"Every pod looks for the rendezvous at {own.endpoint}, which is itself, so they never meet."
        return Details([summary], cited, [_ENDPOINT_ADVICE])
    node_ranks = {own.node_rank for _, own in pods if own.starter == "torchrun" and (own.min_nodes or 0) > 1}
    if (
        len(pods) > 1
        and len(node_ranks) == 1
        and None not in node_ranks
        and len(pods) == count
        and own.starter == "torchrun"
    ):
        summary = f"Every pod has node rank {own.node_rank}, so the other nodes never join."
        return Details([summary], cited, ["Give each pod its own `--node-rank`, such as `$JOB_COMPLETION_INDEX`."])
    return None


def _unreachable(ctx: JobContext, run: AttemptFacts, first: LogEvent, cause: Cause, said: list[LogEvent]) -> Finding:
    name = first.hit.captures.get("name", "")
    pods = listed(sorted({m.log.stream.pod for m in said}))
    shown_name = from_log(gist(name), "the rendezvous") if name else "the rendezvous"
    problem = f"cannot find {shown_name} in DNS" if cause == "dns" else f"cannot reach {shown_name}"
    sentences = [f"{pods} {problem}, so the nodes cannot meet."]
    advice = []
    host = short_host(name)
    if (
        name
        and ctx.job.manifest
        and not re.fullmatch(r"[\d.:]+", host)
        and not ctx.pod_on(host)
        and host not in ctx.job.hosts
    ):
        sentences.append("None of the job's pods has that name.")
        advice.append(_ENDPOINT_ADVICE)
    confidence: Confidence = "confirmed" if cause == "dns" and (run.failed or ended_by_log(ctx, run)) else "likely"
    evidence = [m.evidence for m in {m.log.stream.pod: m for m in reversed(said)}.values()][:2]
    since = run.clock(first.hit.at)
    return Finding(
        "rendezvous",
        cause,
        confidence,
        "launch",
        " ".join(sentences),
        evidence,
        advice,
        since=since,
        heals=cause == "dns",
    )


def _not_joined(ctx: JobContext, run: AttemptFacts, timeout: LogEvent, said: list[LogEvent]) -> Finding:
    present = {member.pod.host for member in run.members}
    absent = [] if ctx.job.elastic else [host for host in ctx.job.hosts if host not in present]
    waiting = {m.log.stream.pod for m in said}
    quiet = [m.pod.name for m in run.members if m.log and m.log.lines and m.pod.name not in waiting]
    since = next(m.clock(timeout.hit.at) for m in run.members if m.log is timeout.log)
    late = [ctx.pod_name(host) or host for host in absent]
    why = "never ran"
    if not late:
        late = [m.pod.name for m in run.members if m.phase and not m.restart and m.began_after(since)]
        why = "started only after that"
    if not late and len(quiet) == 1 < len(waiting):
        late, why = quiet, "is the only pod that does not report the wait"
    summary = "Not every node joined the rendezvous before its time-out."
    if late:
        summary += f" {listed(late)} {why}."
    advice = [
        "Check that every pod runs and gets as far as torchrun, and that `--nnodes` or WORLD_SIZE matches.",
        START_TOGETHER,
    ]
    return Finding(
        "rendezvous",
        "launch-error",
        "likely",
        "launch",
        summary,
        [timeout.evidence],
        advice,
        pods=late,
        since=since,
        symptom=True,
    )

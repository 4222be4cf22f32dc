"""With no launcher: a group whose nodes never all met, from what every pod's log and command say."""

import re

from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import LogEvent, ended_by_log, unrecovered_errors
from dashboard.diagnosis.context.groups import has_stepped
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.store_waits import store_wait
from dashboard.diagnosis.evidence import cite_spec
from dashboard.diagnosis.phrases import counted, gist, listed
from dashboard.diagnosis.rules.finding import Details, Finding
from dashboard.diagnosis.runtimes.launch import short_host
from dashboard.model.access import from_log
from dashboard.model.report import Cause, Confidence
from dashboard.model.units import format_duration

_LOOPBACK = ("localhost", "127.0.0.1", "0.0.0.0")
_ENDPOINT_ADVICE = "Point `--rdzv-endpoint` or MASTER_ADDR at the first pod, by its name in the job's headless Service."
_LATE = (
    "If some pods start much later than others, use a gang scheduler, or raise the time-out "
    "(torchrun's `--rdzv-conf`, or `timeout` in `init_process_group`)."
)
_COMPARE_TIMES = "Compare when the pods started, and when each gave up (`kubectl logs --timestamps`)."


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
    first = {m.signature.cause: m for m in reversed(said) if not m.signature.generic}
    if "network" in first and not first["network"].signature.weak and first["network"].signature.role == "cause":
        return None  # Such as a port in use, which is an error of its own.
    if "dns" in first or ("network" in first and gave_up):
        cause: Cause = "dns" if "dns" in first else "network"
        unreachable = _unreachable(ctx, run, first[cause], cause, [m for m in said if m.signature.cause == cause])
        return _unless_late(ctx, run, unreachable, said)
    return _not_joined(ctx, run, first["hang"], said) if "hang" in first else None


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


def _unless_late(ctx: JobContext, run: AttemptFacts, unreachable: Finding, said: list[LogEvent]) -> Finding:
    """A host that has gone, or has yet to come, cannot be reached and has no name, though the network is well."""
    failures = [m for m in said if m.signature.cause in ("dns", "network") and not m.signature.generic]
    logs = {m.log.stream.key for m in failures}
    named = ctx.pod_on(short_host(failures[0].hit.captures.get("name", "")))
    hosts = [m for m in run.members if m.stream not in logs and (named is None or m.pod is named)]
    if not hosts:
        return unreachable
    host, clients = store_wait(ctx, hosts[0]), [store_wait(ctx, m) for m in run.members if m.stream in logs]
    pods, host_pod = sorted(client.member.pod.name for client in clients), host.member.pod.name
    clients_late, host_late = [one.lateness(host) for one in clients], [host.lateness(one) for one in clients]
    timed_out = any(m.signature.cause in ("hang", "launch-error") for m in host.said)
    evidence = [*(m.evidence for m in host.said[:1]), *unreachable.evidence]
    if timed_out and (delay := _least_delay(clients_late)):
        late, summary = pods, f"{listed(pods)} came to the rendezvous {delay} after {host_pod} had given up waiting."
    elif delay := _least_delay(host_late):
        late, summary = [host_pod], f"{host_pod} opened the rendezvous {delay} after {listed(pods)} had given up on it."
    elif timed_out and all(None in pair for pair in zip(clients_late, host_late, strict=True)):
        doubt = f"Or a pod came late: {host_pod} timed out too, and nothing shows that they waited at the same time."
        summary, advice = f"{unreachable.summary} {doubt}", [*unreachable.advice, _COMPARE_TIMES]
        return replace(unreachable, confidence="possible", summary=summary, evidence=evidence, advice=advice)
    else:
        return unreachable
    advice = [f"Find what held up {listed(late)}: scheduling, an image pull, or work before the program joins.", _LATE]
    found = replace(unreachable, cause="launch-error", confidence="likely", heals=False)
    return replace(found, summary=f"By the pods' clocks, {summary}", evidence=evidence, advice=advice, pods=late)


def _least_delay(seconds: list[float | None]) -> str:
    """Empty unless every one is known to be a delay."""
    least = min(each or 0 for each in seconds)
    return f"at least {format_duration(least)}" if least >= 1 else ""


def _not_joined(ctx: JobContext, run: AttemptFacts, timeout: LogEvent, said: list[LogEvent]) -> Finding:
    present = {member.pod.host for member in run.members}
    absent = [] if ctx.job.elastic else [host for host in ctx.job.hosts if host not in present]
    waiting = {m.log.stream.pod for m in said}
    quiet = [m.pod.name for m in run.members if m.log and m.log.lines and m.pod.name not in waiting]
    late = [ctx.pod_name(host) or host for host in absent] or (quiet if len(quiet) == 1 < len(waiting) else [])
    summary = "Not every node joined the rendezvous before its time-out."
    if late:
        summary += f" {listed(late)} {'never ran' if absent else 'is the only pod that does not report the wait'}."
    advice = [
        "Check that every pod runs and gets as far as torchrun, and that `--nnodes` or WORLD_SIZE matches.",
        _LATE,
    ]
    since = run.clock(timeout.hit.at)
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

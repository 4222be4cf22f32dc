"""A rendezvous host that has gone, or has yet to come, has no port and no name, though the network is well."""

from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import LogEvent, shown
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.store_waits import StoreWait, dialled_pod, store_wait
from dashboard.diagnosis.phrases import listed
from dashboard.diagnosis.rules.finding import Finding
from dashboard.model.units import format_duration

START_TOGETHER = (
    "If some pods start much later than others, use a gang scheduler, or raise the time-out "
    "(torchrun's `--rdzv-conf`, or `timeout` in `init_process_group`)."
)
_COMPARE_TIMES = "Compare when the pods started, and when each gave up (`kubectl logs --timestamps`)."


def unless_late(ctx: JobContext, run: AttemptFacts, unreachable: Finding, failures: list[LogEvent]) -> Finding | None:
    """What these failures to reach the host show, given who waited when. None if they show nothing."""
    logs = {m.log.stream.key for m in failures}
    named = dialled_pod(ctx, failures[0])
    hosts = [m for m in run.members if m.stream not in logs and (named is None or m.pod is named)]
    if unreachable.cause == "network" and named and not (named.runs or named.pod.sketch or hosts):
        return _came_late(unreachable, [named.name], f"{named.name}, which hosts the rendezvous, has not started.")
    if not hosts:
        return unreachable
    host, clients = store_wait(ctx, hosts[0]), [store_wait(ctx, m) for m in run.members if m.stream in logs]
    pods, host_pod = sorted(client.member.pod.name for client in clients), host.member.pod.name
    clients_late, host_late = [one.lateness(host) for one in clients], [host.lateness(one) for one in clients]
    timed_out = any(m.signature.cause in ("hang", "launch-error") for m in host.said)
    evidence = [*(m.evidence for m in host.said[:1]), *unreachable.evidence]
    if timed_out and (delay := _least_delay(clients_late)):
        late, summary = clients, f"{listed(pods)} came to the rendezvous {delay} after {host_pod} had given up waiting."
    elif delay := _least_delay(host_late):
        late, summary = [host], f"{host_pod} opened the rendezvous {delay} after {listed(pods)} had given up on it."
    elif timed_out and all(_misses_name_only_since(host, client) for client in clients):
        return None
    elif timed_out and not any(_overlap(host, client) for client in clients):
        doubt = f"Or a pod came late: {host_pod} timed out too, and nothing shows that they waited at the same time."
        return _in_doubt(replace(unreachable, heals=False, evidence=evidence), doubt, _COMPARE_TIMES)
    elif unreachable.cause == "network" and _may_not_be_there_yet(ctx, host):
        doubt = f"Or {host_pod} has yet to open the rendezvous: it runs, and has not reported a wait."
        return _in_doubt(unreachable, doubt, f"See whether {host_pod} has got as far as torch's start-up.")
    else:
        return unreachable
    if any(wait.member.restart for wait in late):
        return None if timed_out else unreachable  # It was held up by its own back-off.
    names = sorted(wait.member.pod.name for wait in late)
    return _came_late(replace(unreachable, evidence=evidence), names, f"By the pods' clocks, {summary}")


def _came_late(unreachable: Finding, pods: list[str], summary: str) -> Finding:
    advice = f"Find what held up {listed(pods)}: scheduling, an image pull, or work before the program joins."
    found = replace(unreachable, cause="launch-error", confidence="likely", heals=False, pods=pods)
    return replace(found, summary=summary, advice=[advice, START_TOGETHER])


def _in_doubt(found: Finding, doubt: str, advice: str) -> Finding:
    return replace(found, confidence="possible", summary=f"{found.summary} {doubt}", advice=[advice, *found.advice])


def _may_not_be_there_yet(ctx: JobContext, host: StoreWait) -> bool:
    return host.member.alive and not (host.said or shown(ctx, host.member.log, "launch"))


def _least_delay(seconds: list[float | None]) -> str:
    """Empty unless every one is known to be a delay."""
    least = min(each or 0 for each in seconds)
    return f"at least {format_duration(least)}" if least >= 1 else ""


def _overlap(host: StoreWait, client: StoreWait) -> bool:
    """Whether the times tell that each was there before the other gave up, given that neither is known to be late."""
    return client.lateness(host) is not None and (client.gave_up_at is None or host.lateness(client) is not None)


def _misses_name_only_since(host: StoreWait, client: StoreWait) -> bool:
    """A pod's name leaves DNS when the pod ends."""
    first_at = client.member.clock(client.said[0].hit.at)
    after = bool(first_at and host.gave_up_at and first_at > host.gave_up_at)
    return after and client.said[0].signature.cause == "dns"

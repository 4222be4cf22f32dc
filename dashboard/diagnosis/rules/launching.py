"""What the pods, the Service and the manifest add to a launch that failed, and launches that missed the workers."""

from msgspec.structs import replace

from dashboard.diagnosis.finding import Finding, cite_event, cite_spec, cite_status
from dashboard.diagnosis.phrases import counted, listed
from dashboard.diagnosis.rules.trouble import Message, messages
from dashboard.diagnosis.runs import Run
from dashboard.diagnosis.scene import Scene
from dashboard.model.objects import MESH_PROXIES, condition
from dashboard.model.report import Evidence


def mesh_proxy(scene: Scene) -> Evidence | None:
    for pod in (*scene.workers[:1], *([scene.launcher] if scene.launcher else [])):
        for container in (*pod.pod.spec.containers, *pod.pod.spec.init_containers):
            if container.name in MESH_PROXIES:
                return cite_spec(pod.name, "spec.containers[].name", container.name)
    return None


def add_context(scene: Scene, run: Run, finding: Finding) -> Finding:
    finding = replace(finding, evidence=list(finding.evidence), advice=list(finding.advice))
    if finding.cause == "dns":
        _explain_dns(scene, finding)
    elif finding.cause == "ssh-auth":
        _explain_refusal(scene, finding)
    elif finding.cause == "not-enough-slots":
        _add_remark(scene, finding, "too-many-ranks")
    elif finding.cause == "ssh-unreachable" and _add_remark(scene, finding, "worker-command"):
        finding.summary += " The workers' command takes the place of sshd, so most likely nothing listens."
        return finding
    never_ran = not (run.log and run.log.progress >= 30)
    blocked = finding.cause in ("ssh-unreachable", "worker-lost", "network") or (
        finding.cause == "launch-error" and finding.vague
    )
    if never_ran and blocked and (proxy := mesh_proxy(scene)):
        summary = f"The {proxy.quote} sidecar most likely blocks MPI's connections between the pods. {finding.summary}"
        evidence = [*finding.evidence, proxy]
        return replace(
            finding,
            cause="sidecar",
            confidence="likely",
            family="launch",
            summary=summary,
            evidence=evidence,
            advice=[],
            ranks=[],
        )
    return finding


def _add_remark(scene: Scene, finding: Finding, name: str) -> bool:
    remark = scene.remark(name)
    if remark:
        finding.advice.insert(0, remark.text)
        finding.evidence += [cite_spec(scene.name, remark.field, remark.quote)] if remark.quote else []
    return remark is not None


def _worker_messages(scene: Scene) -> list[Message]:
    return [m for pod in scene.workers[:64] for log in scene.logs_of(pod) for m in messages(scene, log)]


def _explain_refusal(scene: Scene, finding: Finding) -> None:
    said = next((m for m in _worker_messages(scene) if m.signature.id == "sshd-strict-modes"), None)
    if said:
        finding.evidence.append(said.evidence)
        finding.summary += " The worker's sshd refuses the mounted key because StrictModes is on."
        finding.confidence = "confirmed"


def _explain_dns(scene: Scene, finding: Finding) -> None:
    """Only Ready pods that the headless Service selects have names."""
    unready = [pod for pod in scene.workers if condition(pod.pod.status.conditions, "Ready", "False")]
    slices = list(scene.facts.slices.values())
    ready = sum(end.conditions.get("ready", True) for piece in slices for end in piece.endpoints or ())
    service = slices[0].metadata.labels.get("kubernetes.io/service-name", scene.name) if slices else ""
    where = f"-n {scene.namespace}"
    if slices:
        shown = f"Service {service} has {counted(ready, 'ready endpoint')} for {counted(len(scene.workers), 'worker')}."
        finding.evidence.append(
            Evidence("absence", service, text=shown)
            if ready < len(scene.workers)
            else cite_status(service, "metadata.name", slices[0].metadata.name)
        )
    if unready:
        names = listed([pod.name for pod in unready])
        finding.summary += f" {names} {'is' if len(unready) == 1 else 'are'} not Ready, and only Ready pods are in DNS"
        finding.summary += f": Service {service} has {counted(ready, 'ready endpoint')}." if slices else "."
        finding.evidence += [cite_event(event) for event in scene.events_of(unready[0], "Unhealthy")][:1]
        finding.advice.insert(
            0,
            f"Mend the workers' readinessProbe, or whatever keeps them from readiness: `kubectl describe pod {unready[0].name} {where}`.",
        )
    elif slices and ready < len(scene.workers):
        finding.summary += f" The workers are Ready, yet Service {service} has {counted(ready, 'ready endpoint')}."
        finding.advice.insert(
            0,
            f"Compare the Service's selector with the workers' labels: `kubectl describe service {service} {where}`. If they agree, the cluster's endpoint controller is behind.",
        )
    elif slices:
        finding.summary += f" The workers are Ready and Service {service} lists their endpoints, so the fault most likely lies with the cluster's DNS."
    elif scene.workers and not scene.workers[0].pod.sketch:
        finding.summary += " The workers are Ready; their Service's endpoints are not in sight."


def ran_on_launcher(scene: Scene, run: Run) -> Finding | None:
    """Every rank ran inside the launcher's pod, while workers stood idle."""
    job, log, launch = scene.job, run.log, scene.launch
    workers = job.worker.count if job.worker else len(scene.workers)
    if log is None or (not workers and job.manifest):
        return None
    own = {run.pod.host, run.pod.name}
    seats = {**log.seats, **log.app_seats}
    local = [rank for rank, host in seats.items() if host in own or (run.pod.pod.sketch and host.endswith("-launcher"))]
    heard = messages(scene, log)
    room = next((host.slots for host in launch.hosts if host.name in own), 0)
    idle = f"its {counted(workers, 'worker')} did nothing" if workers else "no worker was used"
    if (
        local
        and len(local) == len(seats)
        and len(local) > room
        and (job.manifest or len(local) >= max(log.size or 0, 2))
    ):
        if len(local) >= min(log.size or launch.count or 2, 2) and not _reached_a_worker(heard):
            evidence = [
                m.evidence
                for m in heard
                if m.hit.host in own or "map_host" in m.hit.captures or (m.hit.host and not job.manifest)
            ]
            complete = len(local) >= (log.size or launch.count or len(local) + 1)
            return _local(f"The job's ranks ran inside the launcher pod, and {idle}.", evidence[:2], run, complete)
    if said := next((m for m in heard if m.signature.id == "deepspeed-no-hostfile"), None):
        finding = _local(
            f"DeepSpeed found no hostfile, so it ran inside the launcher pod and {idle}.", [said.evidence], run, False
        )
        finding.advice = ["Pass `--hostfile /etc/mpi/hostfile` to deepspeed."]
        return finding if workers else None
    if log.output and not _reached_a_worker(heard):
        if launch.local_only and launch.seen and (remark := scene.remark("ranks-on-launcher")) and remark.quote:
            finding = _local(
                f"The launch command keeps every rank inside the launcher pod, so {idle}.",
                [cite_spec(scene.name, remark.field, remark.quote)],
                run,
                False,
            )
            finding.advice = [remark.text]
            return finding
        if run.succeeded and launch.seen and (proof := _no_logins(scene)):
            return _local(
                f"The launcher never logged in to a worker: the ranks most likely ran inside its own pod, and {idle}.",
                proof,
                run,
                False,
            )
    return None


def _local(summary: str, evidence: list[Evidence], run: Run, sure: bool) -> Finding:
    return Finding(
        "ran-on-launcher", "confirmed" if sure else "likely", "launch", summary, evidence, since=run.started_at
    )


def _reached_a_worker(heard: list[Message]) -> bool:
    return any(m.signature.id in ("ssh-known-host", "kubexec-trace") for m in heard)


def _no_logins(scene: Scene) -> list[Evidence]:
    """Every worker's sshd logged its start, and no login."""
    logs = [[m for log in scene.logs_of(pod) for m in messages(scene, log)] for pod in scene.workers]
    seen = [{m.signature.id for m in said} for said in logs]
    if not seen or not all("sshd-listening" in ids and "sshd-login" not in ids for ids in seen):
        return []
    return [logs[0][0].evidence, Evidence("absence", scene.workers[0].name, text="No worker's sshd logged a login.")]

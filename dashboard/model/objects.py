"""Kubernetes objects, cut down to the fields that rankwatch reads.

Each keeps the API's own shape, so it decodes straight from the server's bytes and encodes back to a valid, smaller
object for the store and for exports. `resourceVersion` is left out on purpose: two equal values mean no news.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec

from dashboard.model.units import parse_quantity

Time = Annotated[datetime, msgspec.Meta(tz=True)]
Quantities = dict[str, str | int | float]
Role = Literal["launcher", "worker", "auxiliary"]
"""An auxiliary pod, such as a TrainJob's dataset initializer, hosts no rank and launches none."""


class KubeStruct(msgspec.Struct, rename="camel", omit_defaults=True, gc=False):
    """A part of an API object."""


class Reference(KubeStruct):
    kind: str = ""
    name: str = ""
    namespace: str = ""
    uid: str = ""
    field_path: str = ""


class Meta(KubeStruct):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    creation_timestamp: Time | None = None
    deletion_timestamp: Time | None = None
    deletion_grace_period_seconds: int = 0
    owner_references: tuple[Reference, ...] = ()


class Condition(KubeStruct):
    type: str = ""
    status: str = ""
    reason: str = ""
    message: str = ""
    last_transition_time: Time | None = None


def condition(conditions: tuple[Condition, ...], kind: str, status: str | None = "True") -> Condition | None:
    """The condition of that type, if it has that status (None: any status)."""
    for entry in reversed(conditions):
        if entry.type == kind and status in (None, entry.status):
            return entry
    return None


class EnvVar(KubeStruct):
    name: str = ""
    value: str = ""
    value_from: dict[str, Any] | None = None


class Resources(KubeStruct):
    limits: Quantities = {}
    requests: Quantities = {}


class Mount(KubeStruct):
    name: str = ""
    mount_path: str = ""


class Container(KubeStruct):
    name: str = ""
    image: str = ""
    command: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    env: tuple[EnvVar, ...] = ()
    resources: Resources = msgspec.field(default_factory=Resources)
    volume_mounts: tuple[Mount, ...] = ()
    readiness_probe: dict[str, Any] | None = None
    security_context: dict[str, Any] | None = None
    restart_policy: str = ""

    def variable(self, name: str) -> str | None:
        return next((entry.value for entry in reversed(self.env) if entry.name == name), None)

    def demand(self) -> dict[str, float]:
        """What the scheduler sets aside: requests, which default to limits."""
        asked = {**self.resources.limits, **self.resources.requests}
        return {name: amount for name, value in asked.items() if (amount := parse_quantity(value))}


class Volume(KubeStruct):
    name: str = ""
    empty_dir: dict[str, Any] | None = None
    persistent_volume_claim: dict[str, Any] | None = None


class PodClaim(KubeStruct):
    """A pod's wish for devices by Dynamic Resource Allocation."""

    name: str = ""
    resource_claim_name: str = ""
    resource_claim_template_name: str = ""


class PodSpec(KubeStruct):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    volumes: tuple[Volume, ...] = ()
    node_name: str = ""
    node_selector: dict[str, str] = {}
    hostname: str = ""
    restart_policy: str = ""
    scheduler_name: str = ""
    scheduling_gates: tuple[Reference, ...] = ()
    priority_class_name: str = ""
    host_network: bool = False
    host_ipc: bool = msgspec.field(default=False, name="hostIPC")
    dns_policy: str = ""
    security_context: dict[str, Any] | None = None
    resource_claims: tuple[PodClaim, ...] = ()

    @property
    def main(self) -> Container:
        """The container that runs mpirun or the ranks. A mesh may put its proxy before it."""
        for container in self.containers:
            if container.name not in MESH_PROXIES:
                return container
        return Container()

    def demand(self) -> dict[str, float]:
        total: dict[str, float] = {}
        for container in self.containers:
            for name, amount in container.demand().items():
                total[name] = total.get(name, 0) + amount
        return total

    def claim_names(self) -> list[str]:
        """Of its PersistentVolumeClaims."""
        return [str(claim.get("claimName")) for volume in self.volumes if (claim := volume.persistent_volume_claim)]

    def accelerators(self, claimed: Mapping[str, float] | None = None) -> float:
        """What the pod holds of GPUs and their like. `claimed` has those of its claims that were seen, by name.

        Any other claim counts as one if it is named like a GPU.
        """
        total = sum(amount for name, amount in self.demand().items() if is_accelerator(name))
        for claim in self.resource_claims:
            guess = names_accelerator(f"{claim.name} {claim.resource_claim_name} {claim.resource_claim_template_name}")
            total += (claimed or {}).get(claim.name, guess)
        return total

    def gpus(self) -> float:
        """Of the sort that takes one rank each, and asked for by number."""
        return sum(amount for name, amount in self.demand().items() if is_gpu(name))


MESH_PROXIES = frozenset({"istio-proxy", "linkerd-proxy", "envoy-sidecar", "consul-dataplane", "kuma-sidecar"})


def is_gpu(resource: str) -> bool:
    return resource.endswith(("/gpu", "/gaudi")) or resource.startswith(("nvidia.com/mig-", "gpu.intel.com/"))


def is_accelerator(resource: str) -> bool:
    return is_gpu(resource) or resource.startswith("aws.amazon.com/neuron") or resource == "google.com/tpu"


def names_accelerator(text: str) -> bool:
    """For the name of a claim, a device class or a driver."""
    return re.search(r"gpu|neuron|gaudi|(?<![a-z])(?:mig|tpu)(?![a-z])", text) is not None


class Phase(KubeStruct):
    """One of a container's waiting, running and terminated states."""

    reason: str = ""
    message: str = ""
    exit_code: int | None = None
    started_at: Time | None = None
    finished_at: Time | None = None
    container_id: str = msgspec.field(default="", name="containerID")

    @property
    def has_ended(self) -> bool:
        """For a run. A pasted table gives a word such as `Error`, and no exit code."""
        return self.exit_code is not None or bool(self.reason)


class ContainerState(KubeStruct):
    waiting: Phase | None = None
    running: Phase | None = None
    terminated: Phase | None = None


class ContainerStatus(KubeStruct):
    name: str = ""
    ready: bool = False
    restart_count: int = 0
    state: ContainerState = msgspec.field(default_factory=ContainerState)
    last_state: ContainerState = msgspec.field(default_factory=ContainerState)
    image_id: str = msgspec.field(default="", name="imageID")
    container_id: str = msgspec.field(default="", name="containerID")


class PodStatus(KubeStruct):
    phase: str = ""
    reason: str = ""
    message: str = ""
    start_time: Time | None = None
    pod_ip: str = msgspec.field(default="", name="podIP")
    conditions: tuple[Condition, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()


class Torchrun(KubeStruct):
    """How a container joins a job with no launcher, by its command line and environment. None is "not known"."""

    starter: Literal["torchrun", "python", ""] = ""
    """What its command runs: torchrun or a wrapper of it, the program itself, or something that may be either."""
    min_nodes: int | None = None
    max_nodes: int | None = None
    processes: int | None = None
    """On this node."""
    node_rank: int | None = None
    """Also None where the rendezvous assigns it, which is with every backend but `static`."""
    backend: str = "static"
    endpoint: str = ""
    """The rendezvous's host, with `:port` if that is known."""
    max_restarts: int = 0
    """Of the processes, inside one run of the container."""


class Member(KubeStruct):
    """A pod's place in a job, as its kind's adapter reads it from the labels."""

    job: str
    role: Role
    job_kind: str = ""
    """One of an adapter's `member_kinds`."""
    group: str = ""
    """The name of its replica group, where that decides its role."""
    index: int | None = None
    """Within its replica group."""
    restart: int = 0
    """How often the controller had made all the job's pods anew before it made this one."""
    torchrun: Torchrun | None = None


class Resource(KubeStruct):
    api_version: str = ""
    kind: str = ""
    metadata: Meta = msgspec.field(default_factory=Meta)


YUNIKORN_WAITS = ("Scheduling", "Informational", "PodUnschedulable")
"""The reasons of its events about a pod that waits, none of which is a warning."""
YUNIKORN_GANG_TIMEOUT = "ResourceReservationTimeout"
YUNIKORN_FAILURES = ("ApplicationRejected", YUNIKORN_GANG_TIMEOUT)
"""The reasons with which YuniKorn fails the pods of a job that it will not place."""
UNKNOWN_POD = "-unknown-pod"
"""Ends the stand-in name of a pod that pasted text tells of without naming it."""


class Pod(Resource):
    spec: PodSpec = msgspec.field(default_factory=PodSpec)
    status: PodStatus = msgspec.field(default_factory=PodStatus)
    member: Member | None = msgspec.field(default=None, name="rankwatchMember")
    sketch: bool = msgspec.field(default=False, name="rankwatchSketch")
    """Rebuilt from a pasted table: no spec, and any time in it is rough."""
    age: float | None = msgspec.field(default=None, name="rankwatchAge")
    """In seconds, as a pasted table gave it. It is known even when no date is."""

    @property
    def main_status(self) -> ContainerStatus | None:
        statuses, name = self.status.container_statuses, self.spec.main.name
        for status in statuses:
            if status.name == name:
                return status
        return statuses[0] if statuses and not name else None


class Series(KubeStruct):
    count: int = 0
    last_observed_time: Time | None = None


class Event(Resource):
    """In the core API's shape, whichever of the two event APIs it came from."""

    involved_object: Reference = msgspec.field(default_factory=Reference)
    type: str = ""
    reason: str = ""
    message: str = ""
    count: int = 0
    first_timestamp: Time | None = None
    last_timestamp: Time | None = None
    event_time: Time | None = None
    series: Series | None = None

    @property
    def first_at(self) -> datetime | None:
        return self.first_timestamp or self.event_time or self.metadata.creation_timestamp or self.last_timestamp

    @property
    def last_at(self) -> datetime | None:
        return (self.series.last_observed_time if self.series else None) or self.last_timestamp or self.first_at


class Taint(KubeStruct):
    key: str = ""
    effect: str = ""


class NodeSpec(KubeStruct):
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class NodeStatus(KubeStruct):
    allocatable: Quantities = {}
    conditions: tuple[Condition, ...] = ()


class Node(Resource):
    spec: NodeSpec = msgspec.field(default_factory=NodeSpec)
    status: NodeStatus = msgspec.field(default_factory=NodeStatus)


class Hostfile(Resource):
    """A ConfigMap, with only the keys that list a job's hosts."""

    data: dict[str, str] = {}


class Endpoint(KubeStruct):
    hostname: str = ""
    conditions: dict[str, bool] = {}
    target_ref: Reference | None = None


class EndpointSlice(Resource):
    endpoints: tuple[Endpoint, ...] | None = None


class Replicas(KubeStruct):
    """A replica group: the pods that a manifest asks for with one template."""

    count: int = 1
    metadata: Meta = msgspec.field(default_factory=Meta)
    spec: PodSpec = msgspec.field(default_factory=PodSpec)
    restart_policy: str = ""
    path: str = ""
    """Where the pod template stands in the manifest; empty if the kind has none there."""
    count_path: str = ""
    resources_path: str = ""
    name: str = ""
    """As its pods' `Member.group`."""


class Layout(KubeStruct):
    """The replica groups of a JobSet, which tell the job that owns it what its own manifest does not."""

    launcher: Replicas | None = None
    groups: tuple[Replicas, ...] = ()
    hosts: tuple[str, ...] = ()
    max_restarts: int = 0


class AdmissionCheck(KubeStruct):
    name: str = ""
    state: str = ""
    message: str = ""
    last_transition_time: Time | None = None


class RelatedSpec(KubeStruct):
    active: bool | None = None
    queue_name: str = ""
    min_member: int | None = None
    min_resources: Quantities = {}
    capability: Quantities = {}
    """The most that a Volcano Queue ever gives."""
    backoff_limit: int | None = None
    selector: dict[str, Any] | None = None
    publish_not_ready_addresses: bool = False


class RelatedStatus(KubeStruct):
    phase: str = ""
    failed: int = 0
    restarts: int = 0
    admission_checks: tuple[AdmissionCheck, ...] = ()
    conditions: tuple[Condition, ...] = ()


class RelatedObject(Resource):
    """Any other object around a job: Job, StatefulSet, JobSet, Service, Workload, PodGroup, LocalQueue, Namespace."""

    spec: RelatedSpec = msgspec.field(default_factory=RelatedSpec)
    status: RelatedStatus = msgspec.field(default_factory=RelatedStatus)
    layout: Layout | None = msgspec.field(default=None, name="rankwatchLayout")
    accelerators: float = msgspec.field(default=0, name="rankwatchAccelerators")
    """How many a ResourceClaim asks for or has been given."""

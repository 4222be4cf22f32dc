"""What is watched."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from dashboard.kinds import KINDS, JobKind


class Stage(IntEnum):
    """The order of a sync. Pods that went with their namespace or their job must be heard of after it."""

    CLUSTER = 0
    JOBS = 1
    JOBS_OR_PARTS = 2
    """Kinds whose objects are jobs, unless a job of another kind owns them."""
    PARTS = 3
    EVENTS = 4


@dataclass(frozen=True)
class ApiResource:
    group: str
    versions: tuple[str, ...]
    """Best first."""
    plural: str
    kind: str
    stage: Stage
    loss: str
    """What the user goes without when it cannot be seen."""
    namespaced: bool = True
    page: int = 500

    @property
    def key(self) -> tuple[str, str]:
        return self.group, self.kind

    @property
    def near_jobs(self) -> bool:
        """Those of use are in a job's own namespace, and a cluster may have any number of others."""
        return self.stage >= Stage.PARTS and self.built_in

    @property
    def built_in(self) -> bool:
        return self.group in ("", "apps", "batch", "discovery.k8s.io")

    @property
    def full_name(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural

    @property
    def name(self) -> str:
        """As a `WatchHealth` has it, where plain `jobs` stands for jobs of every kind that needs a CRD."""
        return self.full_name if self.plural == "jobs" else self.plural


@dataclass(frozen=True)
class Watch:
    """One list-and-watch request."""

    resource: ApiResource
    version: str = "v1"
    namespace: str = ""
    labels: str = ""
    only: tuple[str, str] | None = None
    """A field and the value that it must have."""
    silent: bool = False
    """An extra whose lack is not worth telling."""

    @property
    def is_for_old_pods(self) -> bool:
        return any(self.labels in kind.older_pod_selectors for kind in KINDS)

    @property
    def api_version(self) -> str:
        return f"{self.resource.group}/{self.version}".lstrip("/")

    @property
    def path(self) -> str:
        within = f"/namespaces/{self.namespace}" if self.namespace else ""
        return f"/{'apis' if self.resource.group else 'api'}/{self.api_version}{within}/{self.resource.plural}"

    @property
    def selectors(self) -> dict[str, str]:
        both = {"labelSelector": self.labels, "fieldSelector": "=".join(self.only or ())}
        return {name: value for name, value in both.items() if value}


def selects(selector: str, labels: dict[str, str]) -> bool:
    """For the forms that job kinds use: `key` or `key in (a,b)`, and after that any number of `,!key`."""
    key, values, unwanted = _parse_selector(selector)
    if key and (key not in labels or (values and labels[key] not in values)):
        return False
    return labels.keys().isdisjoint(unwanted)


@cache
def _parse_selector(selector: str) -> tuple[str, list[str], list[str]]:
    wanted, *unwanted = selector.split(",!")
    key, _, values = wanted.partition(" in ")
    return key, values.strip("()").split(",") if values else [], unwanted


def _part(group: str, plural: str, kind: str, loss: str, *versions: str) -> ApiResource:
    return ApiResource(group, versions or ("v1",), plural, kind, Stage.PARTS, loss)


def _jobs(kind: JobKind) -> ApiResource:
    stage, loss = Stage.JOBS, "jobs of that kind are missing"
    if kind.may_be_owned:
        stage, loss = Stage.JOBS_OR_PARTS, f"{loss}, and other jobs' retries are explained in less detail"
    return ApiResource(kind.group, kind.versions, kind.plural, kind.kind, stage, loss)


JOB_KINDS = {_jobs(kind): kind for kind in KINDS}
NAMESPACES = ApiResource(
    "", ("v1",), "namespaces", "Namespace", Stage.CLUSTER, "a deleted namespace may look like deleted pods", False
)
NODES = ApiResource("", ("v1",), "nodes", "Node", Stage.CLUSTER, "node failures and capacity are unknown", False)
PODS = replace(_part("", "pods", "Pod", "nothing is known of ranks"), page=250)
EVENTS = ApiResource(
    "", ("v1",), "events", "Event", Stage.EVENTS, "refused pods, quota and failed mounts go unexplained"
)
NODE_EVENTS = Watch(EVENTS, namespace="default", only=("involvedObject.kind", "Node"), silent=True)
"""Events about nodes, such as an out-of-memory kill, are filed in that namespace."""
# One ConfigMap may hold a megabyte, and no label marks the hostfiles of every job kind.
HOSTFILES = replace(_part("", "configmaps", "ConfigMap", "ranks are placed by the manifest, not the hostfile"), page=50)
STATEFUL_SETS = _part("apps", "statefulsets", "StatefulSet", "refused workers of an old MPIJob go unexplained")

_KUEUE = "kueue.x-k8s.io"
_KUEUE_VERSIONS = ("v1beta2", "v1beta1")
_DRA_VERSIONS = ("v1", "v1beta2", "v1beta1")
_NO_GANG = "a gang's wait goes unexplained"
COMPANIONS = (
    HOSTFILES,
    STATEFUL_SETS,
    _part("", "services", "Service", "DNS failures are explained in less detail"),
    _part("discovery.k8s.io", "endpointslices", "EndpointSlice", "DNS failures are explained in less detail"),
    _part(_KUEUE, "workloads", "Workload", "Kueue's waits and preemptions go unexplained", *_KUEUE_VERSIONS),
    _part(_KUEUE, "localqueues", "LocalQueue", "a mistyped queue gets no suggestion", *_KUEUE_VERSIONS),
    _part("scheduling.volcano.sh", "podgroups", "PodGroup", _NO_GANG, "v1beta1"),
    _part("scheduling.x-k8s.io", "podgroups", "PodGroup", _NO_GANG, "v1alpha1"),
    _part("scheduling.run.ai", "podgroups", "PodGroup", "KAI Scheduler's preemptions go unexplained", "v2alpha2"),
    _part("resource.k8s.io", "resourceclaims", "ResourceClaim", "GPUs claimed through DRA are guessed", *_DRA_VERSIONS),
)

RESOURCES = (NAMESPACES, NODES, *JOB_KINDS, PODS, *COMPANIONS, EVENTS)

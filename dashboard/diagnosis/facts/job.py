"""Everything that is remembered of one job, in parts that are saved one by one as they change."""

import itertools
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec

from dashboard.diagnosis.facts.sharing import share
from dashboard.diagnosis.logs.record import LogFacts
from dashboard.diagnosis.progress.record import ProgressFacts
from dashboard.model.job import Job
from dashboard.model.objects import Condition, EndpointSlice, Event, Hostfile, Phase, Pod, RelatedObject, Role
from dashboard.model.observations import Contention, KernelLines
from dashboard.model.progress import GoodRun, Point
from dashboard.model.report import Gap
from dashboard.model.samples import PodSamples

FIRST_KEPT, LAST_KEPT = 5, 30
"""Of the runs of a container, and of the pods that replace each other. The first failure often says most."""


class JobRecord(msgspec.Struct, omit_defaults=True):
    job: Job
    first_seen: datetime
    deleted_at: datetime | None = None
    teardown_at: datetime | None = None
    """When the job or its namespace was marked for deletion. What follows is clean-up, not evidence."""
    stops: list[datetime] = []
    """When a controller decided to take the pods down: on suspension, a restart of the whole job, or its end."""
    evictions: list[Condition] = []
    """By Kueue, which clears the condition when it admits the job again."""
    forgotten_attempts: int = 0
    """Those of launcher pods that are no longer kept, and came before all that are."""
    skipped_attempts: int = 0
    """Those of launcher pods that are no longer kept, and came after the first `FIRST_KEPT`."""
    kernel: list[KernelLines] = []
    gaps: list[Gap] = []
    contention: Contention | None = None
    good_run: GoodRun | None = None


class PodFacts(msgspec.Struct, omit_defaults=True, gc=False):
    pod: Pod
    """Its last version before it was marked for deletion or its job's teardown began."""
    role: Role
    later: Pod | None = None
    runs: dict[int, Phase] = {}
    """Of its main container, by restart count."""
    noticed_at: datetime | None = None
    """When the news of its last run's end arrived."""
    deleting_at: datetime | None = None
    deletion_noticed_at: datetime | None = None
    gone: bool = False
    missed: bool = False
    """It vanished unseen, at some time before `deleting_at`."""
    first_started_by: datetime | None = None
    """When the news arrived that a kubelet had taken it."""
    claimed: dict[str, float] | None = None
    """The GPUs of each of its ResourceClaims, by the claim's name in the pod."""

    @property
    def latest(self) -> Pod:
        return self.later or self.pod

    @property
    def is_launcher(self) -> bool:
        return self.role == "launcher"

    @property
    def is_worker(self) -> bool:
        return self.role == "worker"

    @property
    def is_running(self) -> bool:
        """Its main container runs. In a pod that is being deleted it may still do so."""
        status = self.latest.main_status
        return not self.gone and status is not None and status.state.running is not None

    @property
    def name(self) -> str:
        return self.pod.metadata.name

    @property
    def uid(self) -> str:
        return self.pod.metadata.uid or self.pod.metadata.name

    @property
    def host(self) -> str:
        """The name by which hostfiles and logs know it."""
        return self.pod.spec.hostname or self.pod.metadata.name

    @property
    def node(self) -> str:
        return self.latest.spec.node_name


class Outage(msgspec.Struct):
    """A time when a node with one of the job's pods was not ready."""

    node: str
    since: datetime
    condition: Condition
    until: datetime | None = None


_SECTIONS: dict[str, Any] = {
    "pods": PodFacts,
    "logs": LogFacts,
    "progress": ProgressFacts,
    "series": list[Point],
    "events": Event,
    "marks": dict[str, int],
    "companions": RelatedObject,
    "hostfiles": Hostfile,
    "slices": EndpointSlice,
    "outages": Outage,
    "samples": PodSamples,
}
_HEAD = ("head", "")


class JobFacts:
    def __init__(self, uid: str, head: JobRecord) -> None:
        self.uid, self.head = uid, head
        self.pods: dict[str, PodFacts] = {}
        self.logs: dict[str, LogFacts] = {}
        self.progress: dict[str, ProgressFacts] = {}
        """By the key of the log that tells of it."""
        self.series: dict[str, list[Point]] = {}
        """The points of each, as they were last saved."""
        self.events: dict[str, Event] = {}
        """Those that can explain a fault."""
        self.marks: dict[str, dict[str, int]] = {}
        """By subject, how often each of its events has been seen to happen. It tells news from a relist."""
        self.companions: dict[str, RelatedObject] = {}
        self.hostfiles: dict[str, Hostfile] = {}
        self.slices: dict[str, EndpointSlice] = {}
        self.outages: dict[str, Outage] = {}
        self.samples: dict[str, PodSamples] = {}
        self.newest: dict[str, PodFacts] = {}
        """By name: the newest pod that had it. Derived."""
        self.deletions = 0
        """Of workers, since old ones were last forgotten. Not saved."""
        self.memo: dict[Any, Any] = {}
        """Results that hold as long as the manifest does. Not saved."""
        self._changed: set[tuple[str, str]] = {_HEAD}

    @property
    def job(self) -> Job:
        return self.head.job

    def touch(self, section: str = "head", key: str = "") -> None:
        self._changed.add((section, key))

    def drop(self, section: str, key: str) -> None:
        if getattr(self, section).pop(key, None) is not None:
            self.touch(section, key)

    def index(self, facts: PodFacts) -> None:
        rival = self.newest.get(facts.name)
        born, other = facts.pod.metadata.creation_timestamp, rival and rival.pod.metadata.creation_timestamp
        if not (rival and born and other) or (born, not facts.deleting_at) >= (other, not rival.deleting_at):
            self.newest[facts.name] = facts

    def take_changes(self) -> dict[str, bytes | None]:
        changed, self._changed = self._changed, set()
        parts: dict[str, bytes | None] = {}
        for section, key in changed:
            value = self.head if section == "head" else getattr(self, section).get(key)
            parts[f"{section}/{key}"] = None if value is None else msgspec.json.encode(value)
        return parts

    @classmethod
    def restore(cls, uid: str, parts: Mapping[str, bytes]) -> "JobFacts":
        facts = cls(uid, msgspec.json.decode(parts["head/"], type=JobRecord))
        for name, data in parts.items():
            section, _, key = name.partition("/")
            if section in _SECTIONS:
                getattr(facts, section)[key] = msgspec.json.decode(data, type=_SECTIONS[section])
        for earlier, pod in itertools.pairwise(facts.pods.values()):
            share(pod.pod, earlier.pod)
        for pod in facts.pods.values():
            facts.index(pod)
        for key, progress in facts.progress.items():
            progress.series = list(facts.series.get(key, ()))
        for log in facts.logs.values():
            if log.state == "following":
                log.state = "interrupted"
        facts._changed.clear()
        return facts

"""Finds the job that an object belongs to, and holds objects whose job has not been seen yet."""

from collections import OrderedDict
from datetime import timedelta

from dashboard.diagnosis.facts.job import JobFacts
from dashboard.kinds import KINDS, job_of_members, kind_of
from dashboard.model.job import Job, KubeObject
from dashboard.model.objects import Event, Member, Pod, Reference, Resource
from dashboard.model.observations import ObjectChanged, Observation

Key = tuple[str, str, str]
"""Namespace, kind and name."""

_JOB_KINDS = frozenset({"", *(kind.kind for kind in KINDS)}) - {"Job"}
"""Those by which an event can name a job. A `Job` may as well be a part of one."""
_VOLUME_CLAIM = "PersistentVolumeClaim"
_PATIENCE = timedelta(minutes=10)
_ALWAYS_HELD = 2_000
_MOST_HELD = 100_000
_MOST_HELD_STRAYS = 10_000


class OwnerIndex:
    def __init__(self) -> None:
        self.jobs: dict[str, JobFacts] = {}
        self._by_name: dict[tuple[str, str], list[JobFacts]] = {}
        self._by_uid: dict[str, JobFacts] = {}
        self._by_key: dict[Key, JobFacts] = {}
        self._claims: dict[str, set[str | Key]] = {}

    def add(self, facts: JobFacts) -> None:
        meta = facts.job.metadata
        self.jobs[facts.uid] = facts
        self._claims[facts.uid] = set()
        self._by_name.setdefault((meta.namespace, meta.name), []).append(facts)
        self.claim(facts, facts.job)

    def claim(self, facts: JobFacts, item: Resource) -> None:
        keys = [key_of(item)]
        if isinstance(item, Pod) and not item.spec.node_name:
            keys += [(item.metadata.namespace, _VOLUME_CLAIM, name) for name in item.spec.claim_names()]
        for key in keys:
            self._by_key[key] = facts
            self._claims[facts.uid].add(key)
        if item.metadata.uid:
            self._by_uid[item.metadata.uid] = facts
            self._claims[facts.uid].add(item.metadata.uid)

    def remove(self, facts: JobFacts) -> None:
        name = (facts.job.metadata.namespace, facts.job.metadata.name)
        del self.jobs[facts.uid]
        self._by_name[name].remove(facts)
        if not self._by_name[name]:
            del self._by_name[name]
        for claim in self._claims.pop(facts.uid):
            if isinstance(claim, str):
                self._by_uid.pop(claim, None)
            elif self._by_key.get(claim) is facts:
                del self._by_key[claim]

    def named(self, namespace: str, name: str) -> list[JobFacts]:
        return self._by_name.get((namespace, name), [])

    def holder(self, key: Key, uid: str = "") -> JobFacts | None:
        return self._by_uid.get(uid) or self._by_key.get(key)

    def owner_of(self, item: KubeObject) -> JobFacts | None:
        if isinstance(item, Event):
            return self._subject_of(item)
        meta = item.metadata
        for uid in (meta.uid, meta.labels.get("kueue.x-k8s.io/job-uid"), *(o.uid for o in meta.owner_references)):
            if uid and uid in self._by_uid:
                return self._by_uid[uid]
        if isinstance(item, Pod):
            return self._by_labels(item)
        return next((found for key in _owner_keys(item) if (found := self._lacking_uid(key))), None)

    def _lacking_uid(self, key: Key) -> JobFacts | None:
        """By name, which is safe only for a job whose UID is not known."""
        return next((facts for facts in self.named(key[0], key[2]) if not facts.job.metadata.uid), None)

    def _by_labels(self, pod: Pod) -> JobFacts | None:
        born = pod.metadata.creation_timestamp
        for facts in reversed(self.named(pod.metadata.namespace, pod.member.job) if pod.member else []):
            job = facts.job
            direct = any(
                o.kind == job.kind and o.name == job.metadata.name and o.uid for o in pod.metadata.owner_references
            )
            created, ended = job.metadata.creation_timestamp, facts.head.deleted_at
            if direct and job.metadata.uid:
                continue  # Its owner is another job of the same name.
            if _is_of_a_later_owner(pod, facts):
                return None
            if (
                born
                and not pod.sketch
                and ((created and born < created) or (ended and born > ended - timedelta(seconds=1)))
            ):
                continue
            if not (pod.member and job.manifest) or pod.member.job_kind in ("", *kind_of(job).member_kinds):
                return facts
        return None

    def _subject_of(self, event: Event) -> JobFacts | None:
        about = event.involved_object
        if about.uid in self._by_uid:
            return self._by_uid[about.uid]
        key = subject_key(event)
        facts = self._by_key.get(key) or (self._lacking_uid(key) if about.kind in _JOB_KINDS else None)
        if facts is None and about.kind == "Pod":
            facts = self._by_pod_name(key[0], about)
        if facts is None or (about.uid and about.kind == facts.job.kind and facts.job.metadata.uid):
            return None
        if about.kind == _VOLUME_CLAIM:
            return facts
        # A pod of the same name that was never seen: this job's, if the job is older than the event.
        created, ended, at = facts.job.metadata.creation_timestamp, facts.head.deleted_at, event.first_at
        return None if at and ((created and at < created) or (ended and at > ended)) else facts

    def _by_pod_name(self, namespace: str, about: Reference) -> JobFacts | None:
        job, separator, index = about.name.rpartition("-worker-")
        found = self.named(namespace, job) if separator and index.isdigit() else []
        return found[-1] if found and about.name in found[-1].job.hosts else None


def _is_of_a_later_owner(pod: Pod, facts: JobFacts) -> bool:
    """Its batch Job has been made again. Only that Job, when it comes, tells whether the MPI job has been too."""
    born = pod.metadata.creation_timestamp
    for owner in pod.metadata.owner_references:
        known = facts.companions.get(f"{owner.kind}/{owner.name}")
        if known and owner.uid and born and born >= (known.metadata.creation_timestamp or born):
            used = {other.uid for sibling in facts.pods.values() for other in sibling.pod.metadata.owner_references}
            return owner.uid not in used and known.metadata.uid in used
    return False


def key_of(item: Resource) -> Key:
    return item.metadata.namespace, item.kind, item.metadata.name


def subject_key(event: Event) -> Key:
    about = event.involved_object
    return about.namespace or event.metadata.namespace, about.kind, about.name


def _owner_keys(item: KubeObject) -> list[Key]:
    return [(item.metadata.namespace, owner.kind, owner.name) for owner in item.metadata.owner_references]


def awaited(item: KubeObject) -> tuple[str, str] | None:
    """The namespace and name of the object whose arrival may place this one."""
    if isinstance(item, Event):
        namespace, _, name = subject_key(item)
        return namespace, name
    if isinstance(item, Pod) and item.member:
        return item.metadata.namespace, item.member.job
    owners = _owner_keys(item)
    return (owners[0][0], owners[0][2]) if owners else None


class OrphanBuffer:
    """Watches race, so a pod may come before its job and an event before its pod. The oldest give way when it is full.

    Most events and Services in a cluster are not about MPI jobs at all; they cannot push out pods and logs.
    """

    def __init__(self) -> None:
        self._rooms: list[OrderedDict[tuple[str, str], list[Observation]]] = [OrderedDict(), OrderedDict()]
        self._sizes = [0, 0]

    def hold(self, name: tuple[str, str], observation: Observation, stray: bool) -> None:
        room = self._rooms[stray]
        room.setdefault(name, []).append(observation)
        self._sizes[stray] += 1
        while self._sizes[stray] > _ALWAYS_HELD:
            expired = observation.at - next(iter(room.values()))[0].at > _PATIENCE
            if not expired and self._sizes[stray] <= (_MOST_HELD_STRAYS if stray else _MOST_HELD):
                break
            self._sizes[stray] -= len(room.popitem(last=False)[1])

    def release(self, name: tuple[str, str]) -> list[Observation]:
        released: list[Observation] = []
        for stray, room in enumerate(self._rooms):
            if name in room:
                self._sizes[stray] -= len(room[name])
                released += room.pop(name)
        return released

    def absent_jobs(self) -> list[Job]:
        """A job for each name that held pods give. All that is known of it is what they show."""
        members: dict[tuple[str, str], list[Member]] = {}
        for held in self._rooms[False].values():
            for pod in (entry.object for entry in held if isinstance(entry, ObjectChanged)):
                if isinstance(pod, Pod) and pod.member:
                    members.setdefault((pod.metadata.namespace, pod.member.job), []).append(pod.member)
        return [job_of_members(namespace, members[namespace, name]) for namespace, name in sorted(members)]

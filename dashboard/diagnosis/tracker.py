"""Files each observation under its job, and evaluates jobs on request. Pure: it has no clock and does no I/O."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from msgspec.structs import replace

from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.facts import fold, streams
from dashboard.diagnosis.facts.cluster import ClusterFacts, as_amounts
from dashboard.diagnosis.facts.directory import OrphanBuffer, OwnerIndex, awaited
from dashboard.diagnosis.facts.job import JobFacts, JobRecord
from dashboard.diagnosis.facts.pods import fold_pod
from dashboard.diagnosis.facts.samples import keep_sample
from dashboard.diagnosis.facts.shares import ResourceUsage
from dashboard.diagnosis.logs.catalogue import load_catalogue
from dashboard.diagnosis.progress.formats import load_formats
from dashboard.diagnosis.progress_tracker import ProgressTracker
from dashboard.diagnosis.report.evaluate import evaluate
from dashboard.model.job import Job, KubeObject
from dashboard.model.objects import Event, Node, Pod, RelatedObject
from dashboard.model.observations import (
    Contention,
    JobObservation,
    Judgement,
    KernelLines,
    LogLines,
    LogStatus,
    ObjectChanged,
    Observation,
    WatchHealth,
)
from dashboard.model.progress import GoodRun, ProgressSeries
from dashboard.model.report import Evaluation, ProgressUpdate
from dashboard.model.samples import MetricSample, PodSamples, ProbeSample
from dashboard.model.units import EPOCH
from dashboard.settings.diagnosis import DiagnosisSettings


class Tracker:
    def __init__(self, settings: DiagnosisSettings, *, probing: bool = True) -> None:
        """Without `probing`, evaluations ask for no looks into pods, and set no timers for them."""
        self._settings, self._probing = settings, probing
        self._catalogue = load_catalogue(settings.signatures)
        self._progress = ProgressTracker(load_formats(settings.signatures))
        self._directory = OwnerIndex()
        self._waiting = OrphanBuffer()
        self._cluster = ClusterFacts()
        self._shares = ResourceUsage(self._cluster)
        self._stale: set[str] = set()
        self._unsaved: set[str] = set()
        self._calm: set[str] = set()
        """Jobs whose report more ordinary output cannot change."""
        self._derived: dict[str, JobObservation] = {}
        self._newest = EPOCH
        self._thresholds = settings.thresholds
        self._exported: dict[str, Judgement] = {}

    def apply(self, observation: Observation) -> list[JobObservation]:
        """Gives the observation once for each job to which it was news, then any held ones that it released."""
        self._newest = max(self._newest, observation.at)
        filed = list(self._route(observation))
        for entry in filed:
            self._unsaved.add(entry.job_uid)
            if not isinstance(entry.observation, LogLines):
                self._stale.add(entry.job_uid)
        return filed

    @property
    def has_stale(self) -> bool:
        """Whether a log's lines have been news to some job. Progress alone can wait for the next `take_stale`."""
        return bool(self._stale)

    def take_stale(self) -> set[str]:
        """The jobs whose report may have changed since they were last evaluated."""
        self._recount()
        stale, self._stale = self._stale | self._progress.take_stale(), set()
        return stale

    def evaluate(self, uid: str, now: datetime, *, judge_waits: bool = True) -> Evaluation:
        self._recount()
        self._progress.catch_up(self._directory.jobs[uid])
        settings, judged = self._settings, Judgement(now, uid, self._thresholds, judge_waits)
        if exported := self._exported.get(uid):
            settings = settings.with_defaults(exported.thresholds)
            judged.thresholds = settings.thresholds
            # Saved input is judged at its newest export's time, unless the user names one. Each export has its own.
            if now == max(one.at for one in self._exported.values()):
                judged.at = now = exported.at
                judged.complete = judge_waits and exported.complete
        ctx = JobContext(self._directory.jobs[uid], now, settings, self._catalogue, judged.complete)
        evaluation = evaluate(ctx, probing=self._probing)
        evaluation.judgement = judged
        self._progress.complete(self._directory.jobs[uid], evaluation.report, now)
        calm = evaluation.report.state == "running" and evaluation.report.verdict is None
        (self._calm.add if calm else self._calm.discard)(uid)
        return evaluation

    def take_derived(self) -> list[JobObservation]:
        """What waiting jobs have learned of the rest of the cluster. It belongs to their stories like any other."""
        self._recount()
        derived, self._derived = self._derived, {}
        return list(derived.values())

    def take_progress(self, now: datetime, *, everything: bool = False) -> list[ProgressUpdate]:
        """Call it before `take_changes`."""
        updates = self._progress.take_updates(now, everything=everything)
        self._unsaved.update(update.job_uid for update in updates if update.job_uid in self._directory.jobs)
        return updates

    def finish_input(self) -> list[JobObservation]:
        """For saved files: pods whose job is not in the input get one that is known by its name alone."""
        jobs = self._waiting.absent_jobs()
        absent = [job for job in jobs if not self._directory.named(job.metadata.namespace, job.metadata.name)]
        return [entry for job in absent for entry in self.apply(ObjectChanged(EPOCH, job))]

    def job_uids(self) -> list[str]:
        return list(self._directory.jobs)

    def job(self, uid: str) -> Job:
        return self._directory.jobs[uid].job

    def live_objects(self) -> list[KubeObject]:
        """The jobs and pods that existed when last seen."""
        jobs = self._directory.jobs.values()
        pods = [pod.latest for facts in jobs for pod in facts.pods.values() if not pod.gone]
        return [*(facts.job for facts in jobs if not facts.head.deleted_at), *pods]

    def take_changes(self) -> dict[str, dict[str, bytes | None]]:
        """By job, the parts of its facts that must be saved (None: removed)."""
        unsaved, self._unsaved = self._unsaved, set()
        return {uid: self._directory.jobs[uid].take_changes() for uid in unsaved}

    def restore(self, uid: str, parts: Mapping[str, bytes]) -> None:
        facts = JobFacts.restore(uid, parts)
        self._directory.add(facts)
        for item in (*(pod.pod for pod in facts.pods.values()), *facts.companions.values()):
            self._directory.claim(facts, item)
        self._stale.add(uid)
        self._shares.moved(facts)

    def forget(self, uid: str) -> None:
        self._directory.remove(self._directory.jobs[uid])
        self._shares.forget(uid)
        self._progress.forget(uid)
        self._derived.pop(uid, None)
        for uids in (self._stale, self._unsaved, self._calm):
            uids.discard(uid)

    def _route(self, observation: Observation) -> Iterator[JobObservation]:
        match observation:
            case LogLines() | LogStatus():
                yield from self._log(observation)
            case ObjectChanged(object=Job() as job):
                yield from self._job(job, observation)
            case ObjectChanged(object=Node() as node):
                yield from self._node(node, observation)
            case ObjectChanged(object=Event() as event) if event.involved_object.kind == "Node":
                yield from self._node_event(event, observation)
            case ObjectChanged(object=RelatedObject(kind="Namespace" | "LocalQueue" | "Queue") as scope):
                yield from self._scope(scope, observation)
            case ObjectChanged():
                yield from self._member(observation)
            case WatchHealth():
                yield from self._sight(observation)
            case Judgement():
                self._exported[observation.job_uid] = observation
            case KernelLines():
                yield from self._kernel(observation)
            case Contention():
                yield from self._stated_contention(observation)
            case ProgressSeries() if facts := self._directory.jobs.get(observation.job_uid):
                self._progress.restate(facts, observation)
            case GoodRun() if facts := self._directory.jobs.get(observation.job_uid):
                if facts.head.good_run is None:
                    facts.head.good_run = observation
                    facts.touch()
                    yield JobObservation(facts.uid, observation)
            case ProbeSample() | MetricSample():
                yield from self._sample(observation)

    def _job(self, job: Job, change: ObjectChanged) -> Iterator[JobObservation]:
        meta = job.metadata
        uid = meta.uid or f"{meta.namespace}/{meta.name}"
        if facts := self._directory.jobs.get(uid):
            if fold.fold_job(facts, job, change):
                self._shares.moved(facts)
                yield JobObservation(uid, change)
            return
        if change.deleted:
            return
        facts = JobFacts(uid, JobRecord(Job(), change.at))
        fold.fold_job(facts, job, change)
        self._directory.add(facts)
        self._shares.moved(facts)
        yield JobObservation(uid, change)
        for sight in self._cluster.blind.values():
            if sight.namespace in ("", meta.namespace) and fold.fold_sight(
                facts, since := replace(sight, at=change.at)
            ):
                yield JobObservation(uid, since)
        yield from self._release(job)
        for kernel in self._cluster.kernel:
            yield from self._kernel(kernel)

    def _release(self, arrived: KubeObject) -> Iterator[JobObservation]:
        for held in self._waiting.release((arrived.metadata.namespace, arrived.metadata.name)):
            yield from self._route(held)

    def _member(self, change: ObjectChanged) -> Iterator[JobObservation]:
        item = change.object
        if isinstance(item, Event) and change.deleted:
            return
        facts = self._directory.owner_of(item)
        if facts is None:
            if name := awaited(item):
                self._waiting.hold(name, change, stray=not isinstance(item, Pod))
            return
        if isinstance(item, Event):
            if fold.fold_event(facts, item):
                yield JobObservation(facts.uid, change)
            return
        if isinstance(item, Job | Node) or (isinstance(item, Pod) and not item.member):
            return
        if isinstance(item, Pod):
            yield from self._pod(facts, item, change)
        elif fold.fold_companion(facts, item, change):
            if item.kind == "PodGroup":
                self._shares.moved(facts)
            yield JobObservation(facts.uid, change)
        self._directory.claim(facts, item)
        yield from self._release(item)
        if isinstance(item, RelatedObject):
            yield from self._release(facts.job)

    def _pod(self, facts: JobFacts, pod: Pod, change: ObjectChanged) -> Iterator[JobObservation]:
        before = facts.pods.get(pod.metadata.uid or pod.metadata.name)
        node = pod.spec.node_name if not (before and before.node) else ""
        if not pod.member or not fold_pod(facts, pod, pod.member.role, change):
            return
        self._shares.moved(facts)
        yield JobObservation(facts.uid, change)
        if node in self._cluster.nodes:
            known = ObjectChanged(change.at, self._cluster.nodes[node])
            if fold.fold_node(facts, self._cluster.nodes[node], known):
                yield JobObservation(facts.uid, known)
        for held in self._cluster.node_events.get(node, ()):
            if isinstance(held.object, Event) and fold.fold_event(facts, held.object):
                yield JobObservation(facts.uid, held)

    def _node(self, node: Node, change: ObjectChanged) -> Iterator[JobObservation]:
        if self._cluster.set_node(node, change.deleted):
            self._shares.cluster_changed()
            yield from (
                JobObservation(f.uid, change)
                for f in self._shares.jobs_on(node.metadata.name)
                if fold.fold_node(f, node, change)
            )

    def _node_event(self, event: Event, change: ObjectChanged) -> Iterator[JobObservation]:
        if not change.deleted and self._cluster.keep_node_event(event, change):
            hit = self._shares.jobs_on(event.involved_object.name)
            yield from (JobObservation(facts.uid, change) for facts in hit if fold.fold_event(facts, event))

    def _in_namespace(self, namespace: str) -> list[JobFacts]:
        return [facts for facts in self._directory.jobs.values() if namespace in ("", facts.job.metadata.namespace)]

    def _scope(self, scope: RelatedObject, change: ObjectChanged) -> Iterator[JobObservation]:
        meta = scope.metadata
        if scope.kind == "LocalQueue":
            queues = self._cluster.queues.setdefault(meta.namespace, set())
            (queues.discard if change.deleted else queues.add)(meta.name)
            self._shares.cluster_changed()
        elif scope.kind == "Queue":
            self._cluster.queue_limits[meta.name] = {} if change.deleted else as_amounts(scope.spec.capability)
            self._shares.cluster_changed()
        elif marked := meta.deletion_timestamp:
            for facts in self._in_namespace(meta.name):
                if (facts.job.metadata.creation_timestamp or marked) <= marked and fold.begin_teardown(facts, marked):
                    yield JobObservation(facts.uid, change)

    def _sight(self, sight: WatchHealth) -> Iterator[JobObservation]:
        if sight.lost:
            self._cluster.blind[sight.namespace, sight.what] = sight
        else:
            self._cluster.blind.pop((sight.namespace, sight.what), None)
        yield from (
            JobObservation(f.uid, sight) for f in self._in_namespace(sight.namespace) if fold.fold_sight(f, sight)
        )

    def _kernel(self, kernel: KernelLines) -> Iterator[JobObservation]:
        if kernel not in self._cluster.kernel:
            self._cluster.kernel.append(kernel)
        for facts in self._directory.jobs.values():
            if kernel not in facts.head.kernel:
                facts.head.kernel = [*facts.head.kernel[-20:], kernel]
                facts.touch()
                yield JobObservation(facts.uid, kernel)

    def _stated_contention(self, contention: Contention) -> Iterator[JobObservation]:
        if facts := self._directory.jobs.get(contention.job_uid):
            self._shares.state(facts, contention)
            yield JobObservation(facts.uid, contention)

    def _sample(self, sample: ProbeSample | MetricSample) -> Iterator[JobObservation]:
        facts = self._directory.holder((sample.namespace, "Pod", sample.pod), sample.pod_uid)
        pod = facts and (facts.pods.get(sample.pod_uid) or facts.newest.get(sample.pod))
        if facts and pod and keep_sample(facts.samples.setdefault(pod.uid, PodSamples()), sample):
            facts.touch("samples", pod.uid)
            yield JobObservation(facts.uid, sample)

    def _log(self, observation: LogLines | LogStatus) -> Iterator[JobObservation]:
        stream = observation.stream
        facts = self._directory.holder((stream.namespace, "Pod", stream.pod), stream.pod_uid)
        if facts is None and stream.job:
            facts = next(iter(self._directory.named(stream.namespace, stream.job)), None)
        if facts is None:
            self._waiting.hold((stream.namespace, stream.job or stream.pod), observation, stray=True)
            return
        filed, news = streams.fold_log(facts, observation, self._catalogue)
        if filed:
            self._progress.hear(facts, filed)
            yield filed
            if news or facts.uid not in self._calm:
                self._stale.add(facts.uid)

    def _recount(self) -> None:
        for facts, contention in self._shares.changed(self._newest):
            self._derived[facts.uid] = JobObservation(facts.uid, contention)
            self._stale.add(facts.uid)
            self._unsaved.add(facts.uid)

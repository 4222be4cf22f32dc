"""One term as the collector: restore, then run the sources, the evaluations and the commits side by side.

An observation goes straight into the tracker, with no queue before it. What must be stored gathers in the write
buffer, and sources wait when that is full.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from msgspec.structs import replace

from dashboard.diagnosis.tracker import Tracker
from dashboard.model.objects import RelatedObject
from dashboard.model.observations import JobObservation, ObjectChanged, Observation, WatchHealth
from dashboard.model.source import Source
from dashboard.model.units import utcnow
from dashboard.monitor.buffer import WriteBuffer
from dashboard.monitor.clock import Clock
from dashboard.monitor.committer import Committer, persistently
from dashboard.monitor.driver import Driver
from dashboard.monitor.evaluator import Evaluator
from dashboard.monitor.past_stalls import PastStalls
from dashboard.monitor.tasks import together
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.store.metrics import GAPS, JOB_ERRORS
from dashboard.store.recorder import Handover, Recorder
from dashboard.store.results import CollectorStatus
from dashboard.store.status import HEARTBEAT_SECONDS
from dashboard.store.store import Store

log = logging.getLogger(__name__)

_YIELD_EVERY = 0.005
_FIRST_ROUND_SLICE = 0.2
"""Each job that is judged asks for its log. With short slices, opening all those logs would put off being ready."""
_FROZEN_AFTER = timedelta(seconds=3 * HEARTBEAT_SECONDS)


@dataclass(frozen=True)
class Setup:
    sources: Sequence[Source]
    diagnosis: DiagnosisSettings
    status: CollectorStatus = field(default_factory=CollectorStatus)
    clock: Clock = field(default_factory=Clock)
    chores: Sequence[Callable[[], Coroutine[Any, Any, None]]] = ()
    """Other work that only the collector may do. It starts once the database is claimed."""


async def collect(store: Store, recorder: Recorder, setup: Setup) -> None:
    """Until cancelled. Raises `Fenced` when another process has taken over."""
    tracker = Tracker(setup.diagnosis, probing=setup.status.probe)
    handover = await persistently(store, recorder.claim)
    await together(Monitor(store, recorder, setup, tracker, handover).run(), *(chore() for chore in setup.chores))


class Monitor:
    def __init__(self, store: Store, recorder: Recorder, setup: Setup, tracker: Tracker, handover: Handover) -> None:
        self._store, self._recorder, self._sources, self._tracker = store, recorder, setup.sources, tracker
        self._handover, self._clock = handover, setup.clock
        self._buffer = WriteBuffer(handover.position)
        status = replace(setup.status, claimed_at=handover.claimed_at)
        self._committer = Committer(store, recorder, tracker, self._buffer, setup.clock, status)
        self._driver = Driver(tracker, setup.clock, setup.sources, self._store_soon, JOB_ERRORS.inc)
        self._evaluator = Evaluator(self._driver, self._buffer, self._committer.commit_now)
        self._past_stalls = PastStalls(tracker, setup.diagnosis.stall_after)
        self._unsynced = set(range(len(setup.sources)))
        self._synced = asyncio.Event()
        self._blind: dict[tuple[str, str], WatchHealth] = {}
        self._yielded_at = 0.0

    async def run(self) -> None:
        await persistently(self._store, self._restore)
        for sight in self._handover.blind:
            self._apply(replace(sight, at=utcnow(), lost=False))
        if self._handover.heartbeat:
            self._was_blind(self._handover.heartbeat, "rankwatch was not running.")
        known = self._tracker.live_objects()
        sources = [
            source.run(self._emit, known, partial(self._source_synced, index))
            for index, source in enumerate(self._sources)
        ]
        del known  # Or those versions of the objects would stay in memory for the whole term.
        on_blocked = partial(self._was_blind, reason="rankwatch could not write to its database.")
        try:
            await together(*sources, self._evaluate_forever(), self._committer.run(on_blocked))
        except asyncio.CancelledError:
            await self._committer.commit_the_rest()
            raise

    def _restore(self) -> None:
        for uid, parts in self._recorder.open_jobs():
            try:
                self._tracker.restore(uid, parts)
            except Exception:
                log.exception("One job's facts cannot be read back; it starts afresh.", extra={"job_uid": uid})
                JOB_ERRORS.inc()
                self._buffer.close(uid)

    async def _emit(self, observation: Observation) -> None:
        if isinstance(observation, WatchHealth) and observation.lost and not self._synced.is_set():
            observation = self._lost_all_along(observation)
        for part in self._past_stalls.parts_of(observation):
            filed = self._apply(part)
            if not self._clock.ticking:
                self._past_stalls.notice(part, filed)
            await self._committer.make_room(filed)
        # A source that always has more to read would otherwise never let the others run.
        if time.monotonic() - self._yielded_at > _YIELD_EVERY:
            await asyncio.sleep(0)
            self._yielded_at = time.monotonic()

    def _lost_all_along(self, sight: WatchHealth) -> WatchHealth:
        """What cannot be seen at the start was last seen by the collector before, at best."""
        if not (self._clock.ticking and self._handover.heartbeat):
            return sight
        covering = (old for old in self._handover.blind if old.what in ("*", sight.what))
        began = (old.at for old in covering if old.namespace in ("", sight.namespace))
        return replace(sight, at=min(sight.at, self._handover.heartbeat, *began))

    def _apply(self, observation: Observation) -> list[JobObservation]:
        if isinstance(observation, WatchHealth):
            self._note_sight(observation)
        elif isinstance(observation, ObjectChanged) and _is_namespace(observation):
            self._buffer.namespaces[observation.object.metadata.name] = observation.object.metadata
        filed = self._driver.apply(observation)
        self._evaluator.notice(filed)
        return filed

    def _store_soon(self, entry: JobObservation) -> None:
        self._buffer.add(entry)
        self._committer.commit_soon()

    def _note_sight(self, sight: WatchHealth) -> None:
        if not self._clock.ticking:
            return  # A recording's gaps belong to its jobs, not to this server.
        if sight.lost:
            self._blind[sight.what, sight.namespace] = sight
            GAPS.inc()
        else:
            self._blind.pop((sight.what, sight.namespace), None)
        self._buffer.sights.append(sight)
        self._committer.commit_now()

    def _was_blind(self, since: datetime, reason: str) -> None:
        """Record a gap that ends now. Its end must not close those that a source has opened."""
        now, still_blind = utcnow(), [sight for sight in self._blind.values() if sight.what == "*"]
        for sight in (WatchHealth(min(since, now), "*", True, reason=reason), WatchHealth(now, "*", False)):
            self._apply(sight)
        for sight in still_blind:
            self._apply(sight)

    def _source_synced(self, index: int) -> None:
        self._unsynced.discard(index)
        if not self._unsynced:
            self._synced.set()

    async def _evaluate_forever(self) -> None:
        # Before that, a job could be judged on half of its objects.
        await self._synced.wait()
        clock, committer = self._clock, self._committer
        if not clock.ticking:
            self._evaluator.notice(self._driver.finish_input())
            self._buffer.release_tails(None)
        await self._evaluator.evaluate_due(pause_every=_FIRST_ROUND_SLICE)
        self._buffer.add_past_stalls(self._past_stalls.found)
        committer.status = replace(committer.status, synced=True, clock=None if clock.ticking else clock.now)
        committer.commit_now()
        while True:
            awake_at = utcnow()
            await self._evaluator.until_due(at_most=HEARTBEAT_SECONDS)
            # While sources cannot deliver, every job looks silent. That must be a gap before anything is judged.
            if clock.ticking and utcnow() - awake_at > _FROZEN_AFTER:
                self._was_blind(awake_at, "rankwatch was paused, or its machine was asleep.")
            await committer.until_sources_can_deliver()
            await self._evaluator.evaluate_due()


def _is_namespace(change: ObjectChanged) -> bool:
    return isinstance(change.object, RelatedObject) and change.object.kind == "Namespace" and not change.deleted

"""Tells the diagnosis how fast each job's last good run was. Only the store's history knows."""

import asyncio
import logging
from collections.abc import Callable, Sequence

from dashboard.model.access import UNRESTRICTED
from dashboard.model.job import KubeObject
from dashboard.model.progress import GoodRun
from dashboard.model.report import Evaluation
from dashboard.model.source import Emit
from dashboard.model.units import utcnow
from dashboard.store.errors import NotFound, Unavailable
from dashboard.store.reads.progress import read_series
from dashboard.store.store import Store

log = logging.getLogger(__name__)

_LEAST_POINTS = 10
_JOBS_AT_ONCE = 100
_SECONDS_APART = 1
"""Between two batches. It also lets a job's first report reach the store."""


class GoodRunSource:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._asked: set[str] = set()
        self._waiting: asyncio.Queue[str] = asyncio.Queue()

    def steer(self, evaluation: Evaluation) -> None:
        report = evaluation.report
        if report.over:
            self._asked.discard(report.uid)
        elif report.progress and report.progress.step is not None and report.uid not in self._asked:
            self._asked.add(report.uid)
            self._waiting.put_nowait(report.uid)

    async def run(self, emit: Emit, known: Sequence[KubeObject], synced: Callable[[], None]) -> None:
        synced()
        while True:
            batch = [await self._waiting.get()]
            batch += [self._waiting.get_nowait() for _ in range(min(self._waiting.qsize(), _JOBS_AT_ONCE - 1))]
            await asyncio.sleep(_SECONDS_APART)
            for uid in batch:
                await self._tell(uid, emit)

    async def _tell(self, uid: str, emit: Emit) -> None:
        try:
            if found := await asyncio.to_thread(good_run, self._store, uid):
                await emit(found)
        except (NotFound, Unavailable):
            self._asked.discard(uid)
        except Exception:
            log.exception("One job's last good run could not be found.", extra={"job_uid": uid})


def good_run(store: Store, uid: str) -> GoodRun | None:
    """Speeds are comparable only if just the image and the nodes changed: any setting may size a step."""
    compared = store.comparisons.of(UNRESTRICTED, uid)
    if compared.last_good is None or any(
        change.topic not in ("image", "digest", "nodes") for change in compared.changes
    ):
        return None
    series = read_series(store.database, UNRESTRICTED, compared.last_good.uid)
    points = [point for point in series[-1].points if point.at and point.step is not None] if series else []
    if len(points) < _LEAST_POINTS or points[-1].position <= points[0].position:
        return None
    # Its mean, pauses included, so that the comparison errs on the side of silence.
    pace = ((points[-1].at or 0) - (points[0].at or 0)) / (points[-1].position - points[0].position)
    return GoodRun(utcnow(), uid, compared.last_good.name, pace) if pace > 0 else None

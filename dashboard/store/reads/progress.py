"""Jobs' progress. All of it comes from logs, so it needs the right to them."""

from collections.abc import Iterator
from datetime import timedelta

import msgspec
from sqlalchemy import select

from dashboard.model.access import AnyReport, Viewer
from dashboard.model.progress import ProgressPoint, ProgressSeries
from dashboard.model.report import Progress
from dashboard.model.units import EPOCH
from dashboard.store.database import Database
from dashboard.store.reads.visibility import check_logs, logs_visible, visible
from dashboard.store.sql import UID
from dashboard.store.tables.jobs import JobRow
from dashboard.store.tables.progress import ProgressRow, SeriesRow

_PROGRESS: msgspec.json.Decoder[Progress | None] = msgspec.json.Decoder(Progress | None)
_SERIES = msgspec.json.Decoder(ProgressSeries)
_SERIES_OF_JOB = select(SeriesRow.body).where(SeriesRow.job_uid == UID).order_by(SeriesRow.attempt)


def with_progress(job: AnyReport, newest: bytes | None) -> AnyReport:
    """Give a stored report the body of its `ProgressRow`, if it has one. Call it before `for_viewer`."""
    if newest is not None:
        job.progress = _PROGRESS.decode(newest)
    return job


def read_series(database: Database, viewer: Viewer, uid: str) -> list[ProgressSeries]:
    """Oldest attempt first."""
    with database.reading() as connection:
        check_logs(connection, viewer, uid)
        return [_SERIES.decode(body) for body in connection.scalars(_SERIES_OF_JOB, {"uid": uid})]


def read_points(database: Database, viewer: Viewer, uid: str) -> list[ProgressPoint]:
    return [point for series in read_series(database, viewer, uid) for point in _points(series)]


def _points(series: ProgressSeries) -> Iterator[ProgressPoint]:
    for before, point in zip([None, *series.points], series.points, strict=False):
        speed = None
        if before and point.step is not None and before.at and point.at and point.at > before.at:
            speed = float(f"{(point.position - before.position) / (point.at - before.at):.4g}") or None
        at = None if point.at is None else EPOCH + timedelta(seconds=point.at)
        yield ProgressPoint(at, series.attempt, point.step, point.loss, speed)


def live_progress(database: Database, viewer: Viewer, most: int) -> list[tuple[str, str, str, Progress]]:
    """The namespace, name, kind and progress of the newest jobs that have not ended and whose logs may be read."""
    query = (
        select(JobRow.namespace, JobRow.name, JobRow.kind, ProgressRow.body)
        .join_from(ProgressRow, JobRow, JobRow.uid == ProgressRow.job_uid)
        .where(JobRow.ended_at.is_(None), JobRow.closed_at.is_(None), visible(viewer), logs_visible(viewer))
    )
    with database.reading() as connection:
        rows = connection.execute(query.order_by(JobRow.recency).limit(most)).all()
    return [(row.namespace, row.name, row.kind, progress) for row in rows if (progress := _PROGRESS.decode(row.body))]

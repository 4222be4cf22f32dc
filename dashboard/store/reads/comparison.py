"""Finds a job's last good run, and what differs from that or from any other run."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
from sqlalchemy import Connection, and_, select

from dashboard.fleet.changes import Change, compare
from dashboard.fleet.names import first_word, runs_of
from dashboard.model.access import Viewer
from dashboard.model.job import Job
from dashboard.model.report import JobState, Report
from dashboard.store.database import Database
from dashboard.store.errors import NotFound
from dashboard.store.reads.objects import newest_manifest
from dashboard.store.reads.visibility import find_job, visible
from dashboard.store.sql import AnyRow, AnySelect, fetch
from dashboard.store.tables.jobs import JobRow, LabelRow, ReportRow

_MOST_CANDIDATES, _MOST_CHOICES = 2000, 50


class GoodRun(msgspec.Struct):
    """A run that a job is, or can be, compared with."""

    namespace: str
    name: str
    uid: str
    created_at: datetime | None
    ended_at: datetime | None
    state: JobState


class Comparison(msgspec.Struct):
    last_good: GoodRun | None
    """The newest earlier run of the same job that succeeded. Null if none is known."""
    against: GoodRun | None
    """The run that `changes` compares with: the one asked for, else `last_good`."""
    changes: list[Change]


class Comparisons:
    def __init__(self, database: Database, owner_label: str) -> None:
        self._database, self._owner_label = database, owner_label

    def of(self, viewer: Viewer, uid: str, against: str | None = None) -> Comparison:
        """`against` is the UID of any job that the viewer may see."""
        with self._database.reading() as connection:
            row, job = _job_row(connection, viewer, uid), _newest_version(connection, uid)
            earlier = (run for run in self._own_runs(connection, viewer, row, job) if run.recency >= row.recency)
            good = next((_run(run) for run in earlier if run.state == "succeeded" and not run.cause), None)
            other = good
            if against:
                chosen = connection.execute(_runs(viewer).where(JobRow.uid == against)).first()
                if chosen is None:
                    raise NotFound("There is no such run to compare with, or you may not see it.")
                other = _run(chosen)
            if other is None:
                return Comparison(None, None, [])
            before = _newest_version(connection, other.uid), _report(connection, other.uid)
            return Comparison(good, other, compare(before, (job, _report(connection, uid))))

    def choices(self, viewer: Viewer, uid: str) -> tuple[list[GoodRun], list[GoodRun]]:
        """The newest runs of the same job, and the newest other jobs of its namespace."""
        with self._database.reading() as connection:
            row = _job_row(connection, viewer, uid)
            own = self._own_runs(connection, viewer, row, _newest_version(connection, uid))[:_MOST_CHOICES]
            others = _runs_beside(viewer, row).where(JobRow.uid.not_in([run.uid for run in own])).limit(_MOST_CHOICES)
            return [_run(run) for run in own], [_run(run) for run in connection.execute(others)]

    def _own_runs(self, connection: Connection, viewer: Viewer, row: JobRow, job: Job) -> Sequence[AnyRow]:
        """The job's other runs, newest first."""
        generate_name = str(job.manifest.get("metadata", {}).get("generateName") or "")
        start = first_word(generate_name if generate_name and row.name.startswith(generate_name) else row.name)
        query = _runs_beside(viewer, row).where(JobRow.name.startswith(start, autoescape=True), JobRow.kind == row.kind)
        if owner := job.metadata.labels.get(self._owner_label):
            labelled = and_(LabelRow.job_uid == JobRow.uid, LabelRow.key == self._owner_label)
            query = query.where(~select(LabelRow.value).where(labelled, LabelRow.value != owner).exists())
        found = connection.execute(query.limit(_MOST_CANDIDATES)).all()
        names = runs_of(row.name, generate_name, {run.name for run in found})
        return [run for run in found if run.name in names]


def _runs(viewer: Viewer) -> AnySelect:
    job = JobRow
    query = select(job.namespace, job.name, job.uid, job.created_at, job.ended_at, job.state, job.cause, job.recency)
    return query.where(visible(viewer)).order_by(job.recency, job.uid)


def _runs_beside(viewer: Viewer, row: JobRow) -> AnySelect:
    same_namespace = (JobRow.namespace == row.namespace, JobRow.namespace_uid == row.namespace_uid)
    return _runs(viewer).where(*same_namespace, JobRow.uid != row.uid)


def _run(row: AnyRow) -> GoodRun:
    return GoodRun(row.namespace, row.name, row.uid, row.created_at, row.ended_at, row.state)


def _job_row(connection: Connection, viewer: Viewer, uid: str) -> JobRow:
    find_job(connection, viewer, uid)
    return fetch(connection, select(JobRow).where(JobRow.uid == uid))[0]


def _newest_version(connection: Connection, uid: str) -> Job:
    body = newest_manifest(connection, uid)
    return msgspec.json.decode(body, type=Job) if body else Job()


def _report(connection: Connection, uid: str) -> Report:
    body = connection.scalars(select(ReportRow.body).where(ReportRow.job_uid == uid)).one()
    return msgspec.json.decode(body, type=Report)

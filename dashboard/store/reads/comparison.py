"""Finds a job's last good run, and what has changed since."""

from datetime import datetime

import msgspec
from sqlalchemy import Connection, select

from dashboard.fleet.changes import Change, compare
from dashboard.fleet.names import stem
from dashboard.model.access import Viewer
from dashboard.model.job import Job
from dashboard.model.report import Report
from dashboard.store.database import Database
from dashboard.store.reads.visibility import find_job, visible
from dashboard.store.sql import AnyRow
from dashboard.store.tables import JOB, OBSERVATION, REPORT

_MOST_CANDIDATES = 2000
_RANDOM_PART, _LONGEST_PREFIX = 5, 58
"""What the API server adds to a `generateName`, and the most that it keeps of one."""


class GoodRun(msgspec.Struct):
    namespace: str
    name: str
    uid: str
    created_at: datetime | None
    ended_at: datetime | None


class Comparison(msgspec.Struct):
    last_good: GoodRun | None
    """The newest earlier run of the same job that succeeded. Null if none is known."""
    changes: list[Change]


def comparison(database: Database, viewer: Viewer, uid: str) -> Comparison:
    with database.reading() as connection:
        find_job(connection, viewer, uid)
        row = connection.execute(select(JOB).where(JOB.c.uid == uid)).one()
        job = _newest_version(connection, uid)
        if (good := _last_good(connection, viewer, row, job)) is None:
            return Comparison(None, [])
        earlier = _newest_version(connection, good.uid), _report(connection, good.uid)
        changes = compare(earlier, (job, _report(connection, uid)))
    return Comparison(GoodRun(row.namespace, good.name, good.uid, good.created_at, good.ended_at), changes)


def _last_good(connection: Connection, viewer: Viewer, row: AnyRow, job: Job) -> AnyRow | None:
    prefix = str(job.manifest.get("metadata", {}).get("generateName") or "")[:_LONGEST_PREFIX]
    common = stem(prefix.rstrip("-") if prefix and row.name.startswith(prefix) else row.name)
    query = select(JOB.c.uid, JOB.c.name, JOB.c.created_at, JOB.c.ended_at).where(
        JOB.c.namespace == row.namespace,
        JOB.c.namespace_uid == row.namespace_uid,
        JOB.c.name.startswith(common, autoescape=True),
        JOB.c.recency >= row.recency,
        JOB.c.uid != row.uid,
        JOB.c.kind == row.kind,
        JOB.c.state == "succeeded",
        JOB.c.cause.is_(None),
        visible(viewer),
    )
    for other in connection.execute(query.order_by(JOB.c.recency, JOB.c.uid).limit(_MOST_CANDIDATES)).all():
        if stem(other.name) == common or (prefix and other.name[:-_RANDOM_PART] == prefix):
            return other
    return None


def _newest_version(connection: Connection, uid: str) -> Job:
    query = select(OBSERVATION.c.body).where(OBSERVATION.c.job_uid == uid, OBSERVATION.c.kind == "job")
    body = connection.scalar(query.order_by(OBSERVATION.c.position.desc()).limit(1))
    return msgspec.json.decode(body, type=Job) if body else Job()


def _report(connection: Connection, uid: str) -> Report:
    return msgspec.json.decode(
        connection.scalars(select(REPORT.c.body).where(REPORT.c.job_uid == uid)).one(), type=Report
    )

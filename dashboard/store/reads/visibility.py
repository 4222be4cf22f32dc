"""Which jobs, and whose logs, a viewer may see: the one place where that becomes SQL."""

from collections import defaultdict
from functools import lru_cache

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, and_, or_, select, true

from dashboard.model.access import Viewer
from dashboard.store.database import once_per_snapshot
from dashboard.store.errors import Forbidden, NotFound
from dashboard.store.sql import UID, AnyRow, AnySelect, unindexed
from dashboard.store.tables.jobs import JobRow

per_viewer = lru_cache(maxsize=32)
"""For a statement that differs only by the reader's rights."""


@per_viewer
def visible(viewer: Viewer) -> ColumnElement[bool]:
    """Rights in a namespace do not reach the jobs of an earlier namespace of that name."""
    if viewer.jobs is None:
        return true()
    namespace = unindexed(JobRow.namespace)
    spaces: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in sorted(viewer.kinds):
        spaces[entry.api_group, entry.kind].append(entry.namespace)
    by_kind = [
        and_(JobRow.api_group == group, JobRow.kind == kind, namespace.in_(names))
        for (group, kind), names in spaces.items()
    ]
    return and_(or_(namespace.in_(sorted(viewer.jobs)), *by_kind), ~JobRow.former)


def logs_visible(viewer: Viewer) -> ColumnElement[bool]:
    """For jobs that are `visible`."""
    return true() if viewer.logs is None else and_(JobRow.namespace.in_(sorted(viewer.logs)), ~JobRow.former)


def rights_in(viewer: Viewer, job: AnyRow) -> Viewer:
    """The viewer as one job's text is to be rendered for them."""
    return replace(viewer, logs=frozenset()) if job.former and viewer.logs is not None else viewer


@per_viewer
def _job_by_uid(viewer: Viewer) -> AnySelect:
    query = select(JobRow.uid, JobRow.namespace, JobRow.former, logs_visible(viewer).label("reads_logs"))
    return query.where(JobRow.uid == UID, visible(viewer))


@once_per_snapshot
def find_job(connection: Connection, viewer: Viewer, uid: str) -> AnyRow:
    job = connection.execute(_job_by_uid(viewer), {"uid": uid}).first()
    if job is None:
        raise NotFound("There is no such job, or you may not see it.")
    return job


def check_logs(connection: Connection, viewer: Viewer, uid: str) -> None:
    job = find_job(connection, viewer, uid)
    if not job.reads_logs:
        raise Forbidden(f"This needs the right to get pods/log in the namespace {job.namespace}.")

"""What was seen of a job's manifest, pods and events, and what was measured in its pods."""

from collections import defaultdict
from typing import Any, cast

from sqlalchemy import Connection, Select, and_, bindparam, func, literal_column, select

from dashboard.model.access import HIDDEN_LOG, Viewer
from dashboard.model.job import Job
from dashboard.model.objects import Event, Pod
from dashboard.model.observation_rights import right_of
from dashboard.model.observations import KernelLines, ObjectChanged
from dashboard.model.rights import Right
from dashboard.model.samples import MetricSample, ProbeSample
from dashboard.store.codec import from_row, shape_of
from dashboard.store.columns import Count
from dashboard.store.database import Database, once_per_snapshot
from dashboard.store.reads.visibility import check_logs, find_job
from dashboard.store.sql import UID, fetch
from dashboard.store.tables.jobs import ObservationRow

_MOST, _MOST_VERSIONS = 20_000, 300
_OF_KIND = (ObservationRow.job_uid == UID, ObservationRow.kind == bindparam("kind"))
_ALL = select(ObservationRow.job_uid, ObservationRow.position).where(*_OF_KIND)


def _newest(keys: Select[str, int]) -> Select[ObservationRow]:
    """The last `limit` of the rows with these jobs and positions, oldest first."""
    # Ordered by the bare position, SQLite would walk through all of a job's rows rather than use the kind's index.
    order = (keys.selected_columns.position + literal_column("0")).desc()
    last = keys.order_by(order).limit(bindparam("limit", type_=Count)).subquery()
    # With the job named here too, PostgreSQL runs the subquery once for each row of a job too new for its statistics.
    same = and_(ObservationRow.job_uid == last.c.job_uid, ObservationRow.position == last.c.position)
    return select(ObservationRow).join_from(last, ObservationRow, same).order_by(last.c.position)


_ANY = _newest(_ALL)
_BY_NAME = _newest(_ALL.where(ObservationRow.name == bindparam("value")))
_BY_SUBJECT = _newest(_ALL.where(ObservationRow.subject == bindparam("value")))
_LAST_VERSIONS = _newest(
    select(ObservationRow.job_uid, func.max(ObservationRow.position).label("position"))
    .where(*_OF_KIND)
    .group_by(ObservationRow.job_uid, ObservationRow.subject)
)


@once_per_snapshot
def newest_manifest(connection: Connection, uid: str) -> bytes | None:
    """The JSON of the job's newest version. The caller checks the right to it."""
    return next((row.body for row in fetch(connection, _ANY, uid=uid, kind="job", limit=1)), None)


class Objects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def events(self, viewer: Viewer, uid: str, limit: int = 500) -> list[Event]:
        """The newest version of each, oldest first."""
        changes: list[ObjectChanged] = self._last(viewer, uid, "event", limit, _LAST_VERSIONS)
        changes.sort(key=lambda change: cast(Event, change.object).first_at or change.at)
        return [cast(Event, change.object) for change in changes]

    def pod_history(self, viewer: Viewer, uid: str, pod: str) -> list[ObjectChanged]:
        """Of every pod that had this name."""
        return self._last(viewer, uid, "pod", _MOST, _BY_NAME, pod)

    def versions(self, viewer: Viewer, uid: str, name: str, kind: str = "") -> list[list[ObjectChanged]]:
        """Of each kind of object that has this name, the job first. EndpointSlices go by the name of their Service."""
        if kind == "EndpointSlice":
            return [self._last(viewer, uid, "endpoints", _MOST_VERSIONS)]
        by_kind: dict[tuple[str, str], list[ObjectChanged]] = defaultdict(list)
        for stored_as in ("job", "pod", "node", "companion", "hostfile"):
            for change in self._last(viewer, uid, stored_as, _MOST_VERSIONS, _BY_NAME, name):
                if kind in ("", change.object.kind):
                    by_kind[stored_as, change.object.kind].append(change)
        with self._database.reading() as connection:
            reads_logs = find_job(connection, viewer, uid).reads_logs
        for change in () if reads_logs else by_kind.get(("pod", "Pod"), ()):
            _hide_last_words(cast(Pod, change.object))
        return list(by_kind.values())

    def kernel_lines(self, viewer: Viewer, uid: str) -> list[KernelLines]:
        return self._last(viewer, uid, "kernel", _MOST_VERSIONS)

    def manifest(self, viewer: Viewer, uid: str) -> dict[str, Any]:
        return next((cast(Job, change.object).manifest for change in self._last(viewer, uid, "job", 1)), {})

    def probes(self, viewer: Viewer, uid: str, pod: str | None = None, *, limit: int = _MOST) -> list[ProbeSample]:
        return self._last(viewer, uid, "probe", limit, _BY_SUBJECT if pod else _ANY, pod)

    def metrics(self, viewer: Viewer, uid: str, pod: str | None = None, *, limit: int = _MOST) -> list[MetricSample]:
        return self._last(viewer, uid, "metric", limit, _BY_SUBJECT if pod else _ANY, pod)

    def _last(
        self,
        viewer: Viewer,
        uid: str,
        kind: str,
        limit: int,
        query: Select[ObservationRow] = _ANY,
        value: str | None = None,
    ) -> list[Any]:
        with self._database.reading() as connection:
            (find_job if right_of(shape_of(kind)) is Right.JOB else check_logs)(connection, viewer, uid)
            rows = fetch(connection, query, uid=uid, kind=kind, limit=max(1, min(limit, _MOST)), value=value)
        return [from_row(row) for row in rows]


def _hide_last_words(pod: Pod) -> None:
    """A container writes its own termination message, or the kubelet copies the end of its log there."""
    for status in (*pod.status.container_statuses, *pod.status.init_container_statuses):
        for ended in (status.state.terminated, status.last_state.terminated):
            if ended and ended.message:
                ended.message = HIDDEN_LOG

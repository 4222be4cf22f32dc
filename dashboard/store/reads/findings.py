"""Suspect nodes and outages, worked out from the jobs of all tenants and kept until the failures change."""

import threading
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, FromClause, and_, bindparam, func, or_, outerjoin, select

from dashboard.fleet.faults import Fault
from dashboard.fleet.findings import Findings
from dashboard.fleet.names import Origin, stem
from dashboard.fleet.outages import SHARED_CAUSES, outages
from dashboard.fleet.suspects import NODE_CAUSES, Run, candidates, suspects
from dashboard.model.units import EPOCH, utcnow
from dashboard.store.sql import AnyRow
from dashboard.store.status import read_clock
from dashboard.store.tables.attempts import AttemptNodeRow
from dashboard.store.tables.incidents import FaultRow
from dashboard.store.tables.jobs import JobRow, LabelRow

_LOOK_BACK = timedelta(days=14)
_WHO = (JobRow.namespace, LabelRow.value.label("owner"), JobRow.name)
_TELLING = (
    FaultRow.cause.in_(sorted({*NODE_CAUSES, *SHARED_CAUSES})),
    FaultRow.at >= bindparam("since"),
    ~FaultRow.own_doing,
)
_SORT = (FaultRow.cause, FaultRow.node, FaultRow.hardware)
_TOTALS = (
    select(*_SORT, func.count(FaultRow.job_uid.distinct()), func.sum(FaultRow.incident))
    .where(*_TELLING)
    .group_by(*_SORT)
    .order_by(*_SORT)
)
"""One more retry of a job changes no finding, and none of these numbers."""


def window_start(connection: Connection) -> datetime:
    """It moves by the hour. A replay is judged on all of its input."""
    return EPOCH if read_clock(connection) else utcnow().replace(minute=0, second=0, microsecond=0) - _LOOK_BACK


def active_since(since: datetime) -> ColumnElement[bool]:
    return or_(JobRow.ended_at.is_(None), JobRow.ended_at >= since)


class FindingsCache:
    def __init__(self, owner_label: str) -> None:
        self._jobs: FromClause = outerjoin(
            JobRow, LabelRow, and_(LabelRow.job_uid == JobRow.uid, LabelRow.key == owner_label)
        )
        self._lock = threading.Lock()
        self._key: object = None
        self._findings = Findings(set(), [])

    def current(self, connection: Connection) -> Findings:
        since = window_start(connection)
        key = since, connection.execute(_TOTALS, {"since": since}).all()
        with self._lock:
            if key != self._key:
                self._findings, self._key = self._work_out(connection, since), key
            return self._findings

    def _work_out(self, connection: Connection, since: datetime) -> Findings:
        each = (FaultRow.job_uid, FaultRow.incident, FaultRow.cause, FaultRow.node, FaultRow.hardware, *_WHO)
        query = select(*each, func.min(FaultRow.at).label("at")).where(*_TELLING).group_by(*each)
        query = query.select_from(self._jobs.join(FaultRow, FaultRow.job_uid == JobRow.uid))
        rows = connection.execute(query, {"since": since}).all()
        faults = [
            (row.incident, Fault(row.job_uid, _origin(row), row.cause, row.node, row.at, row.hardware)) for row in rows
        ]
        several_nodes = len(connection.execute(select(AttemptNodeRow.node).distinct().limit(2)).all()) > 1
        shared = outages([fault for incident, fault in faults if incident], several_nodes=several_nodes)
        excused = {(uid, outage.cause) for outage in shared for uid in outage.job_uids}
        counted = [f for _, f in faults if f.cause in NODE_CAUSES and (f.job_uid, f.cause) not in excused]
        return Findings(suspects(self._runs(connection, since, counted)) if candidates(counted) else set(), shared)

    def _runs(self, connection: Connection, since: datetime, faults: list[Fault]) -> list[Run]:
        query = select(JobRow.uid, JobRow.created_at, *_WHO).select_from(self._jobs).where(active_since(since))
        runs = {job.uid: Run(_origin(job), job.created_at or since) for job in connection.execute(query)}
        recent = AttemptNodeRow.job_uid.in_(select(JobRow.uid).where(active_since(since)))
        for node, uid in connection.execute(
            select(AttemptNodeRow.node, AttemptNodeRow.job_uid).where(recent).distinct()
        ):
            runs[uid].nodes.add(node)
        for fault in faults:
            run = runs.setdefault(fault.job_uid, Run(fault.origin, fault.at))
            run.faults.append(fault)
            run.nodes |= {fault.node} - {""}
        return [run for run in runs.values() if run.nodes]


def _origin(job: AnyRow) -> Origin:
    return Origin(job.namespace, job.owner or "", stem(job.name))

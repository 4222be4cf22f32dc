"""The tables. A change here needs a migration in `migrations/versions`.

There are no foreign keys: a job's facts and observations are committed before its first report. `OF_A_JOB` lists what
goes when a job goes. A `position` comes from one counter that only grows, and orders observations and lines alike.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, LargeBinary, Table
from sqlmodel import Field, SQLModel

from dashboard.store.columns import Count, Moment, Words


def _column(kind: Any, **options: Any) -> Any:
    return Field(sa_type=kind, **options)


def _key(kind: Any) -> Any:
    return Field(sa_type=kind, primary_key=True, sa_column_kwargs={"autoincrement": False})


class CollectorRow(SQLModel, table=True):
    """One row, which every write of the collector updates first."""

    __tablename__ = "collector"
    id: int = _key(Count)
    epoch: int = _column(Count)
    """Raised by each process that starts to collect. A write under an older one is refused."""
    position: int = _column(Count)
    heartbeat: datetime | None = _column(Moment)
    status: bytes = _column(LargeBinary)


class GapRow(SQLModel, table=True):
    """A time when something was out of sight."""

    __tablename__ = "gap"
    what: str = _key(Words)
    namespace: str = _key(Words)
    started_at: datetime = _key(Moment)
    ended_at: datetime | None = _column(Moment, index=True)
    reason: str = _column(Words)


class NamespaceRow(SQLModel, table=True):
    """The newest namespace of each name."""

    __tablename__ = "namespace"
    name: str = _key(Words)
    uid: str = _column(Words)


class JobRow(SQLModel, table=True):
    """What lists filter and sort by. It is kept narrow, since a search reads every row."""

    __tablename__ = "job"
    __table_args__ = (
        Index("ix_job_order", "attention", "recency", "uid", "state", "cause", "namespace", "kind", "former"),
        Index("ix_job_name", "namespace", "name", "recency"),
        Index("ix_job_counts", "state", "cause", "namespace", "kind", "former", "attention"),
        Index("ix_job_kinds", "namespace", "api_version", "kind"),
    )
    uid: str = _key(Words)
    namespace: str = _column(Words)
    name: str = _column(Words)
    api_version: str = _column(Words)
    kind: str = _column(Words)
    namespace_uid: str = _column(Words)
    former: bool
    """Its namespace has been made again since, perhaps for other people."""
    state: str = _column(Words)
    cause: str | None = _column(Words)
    gpus: float
    attention: int = _column(Count)
    recency: int = _column(Count)
    """Minus its time of creation, so that one ascending index gives the newest first."""
    created_at: datetime | None = _column(Moment)
    ended_at: datetime | None = _column(Moment)
    """When it ended or, failing that, was deleted."""
    closed_at: datetime | None = _column(Moment, index=True)
    """When its facts left memory. Only closed jobs expire."""
    words: str = _column(Words)
    """What a search looks at, in lower case."""
    log_words: str | None = _column(Words)
    """The same for those who may read its logs, where that differs."""


class ReportRow(SQLModel, table=True):
    __tablename__ = "report"
    job_uid: str = _key(Words)
    overview: bytes = _column(LargeBinary)
    body: bytes = _column(LargeBinary)


class LabelRow(SQLModel, table=True):
    __tablename__ = "label"
    __table_args__ = (Index("ix_label_pair", "key", "value", "job_uid"),)
    job_uid: str = _key(Words)
    key: str = _key(Words)
    value: str = _column(Words)


class FactsRow(SQLModel, table=True):
    """One part of what the diagnosis holds on an open job, log cursors included."""

    __tablename__ = "facts"
    job_uid: str = _key(Words)
    part: str = _key(Words)
    body: bytes = _column(LargeBinary)


class ObservationRow(SQLModel, table=True):
    """A version of a job, pod, event or other object; a sample; or a change in what is in sight."""

    __tablename__ = "observation"
    __table_args__ = (Index("ix_observation_subject", "job_uid", "kind", "subject", "position"),)
    job_uid: str = _key(Words)
    position: int = _key(Count)
    kind: str = _column(Words)
    subject: str = _column(Words)
    """What it is a version of: mostly a UID."""
    name: str = _column(Words)
    at: datetime = _column(Moment)
    deleted: bool
    missed: bool
    body: bytes = _column(LargeBinary)


class AttemptRow(SQLModel, table=True):
    __tablename__ = "attempt"
    job_uid: str = _key(Words)
    number: int = _key(Count)
    started_at: datetime | None = _column(Moment)
    ended_at: datetime | None = _column(Moment)
    stream: str = _column(Words)
    cause: str | None = _column(Words)
    body: bytes = _column(LargeBinary)
    """The whole attempt, with its verdict and evidence."""


class PlacementRow(SQLModel, table=True):
    """Which pod hosted which ranks in one attempt."""

    __tablename__ = "placement"
    job_uid: str = _key(Words)
    attempt: int = _key(Count)
    seats: bytes = _column(LargeBinary)


class AttemptNodeRow(SQLModel, table=True):
    __tablename__ = "attempt_node"
    job_uid: str = _key(Words)
    attempt: int = _key(Count)
    node: str = _key(Words)
    ranks: int = _column(Count)


class TransitionRow(SQLModel, table=True):
    """Consecutive ranks that entered one state at one moment."""

    __tablename__ = "transition"
    job_uid: str = _key(Words)
    attempt: int = _key(Count)
    step: int = _key(Count)
    first_rank: int = _key(Count)
    last_rank: int = _column(Count)
    at: datetime | None = _column(Moment)
    state: str = _column(Words)
    basis: str = _column(Words)


class IncidentRow(SQLModel, table=True):
    """From a job's first verdict until it has none. That of a job which ends with a verdict never clears."""

    __tablename__ = "incident"
    job_uid: str = _key(Words)
    number: int = _key(Count)
    opened_at: datetime = _column(Moment, index=True)
    cleared_at: datetime | None = _column(Moment)
    cause: str = _column(Words)
    verdict: bytes = _column(LargeBinary)


class PeriodRow(SQLModel, table=True):
    """A time in which a job's state, cause and GPUs held stayed the same."""

    __tablename__ = "period"
    job_uid: str = _key(Words)
    started_at: datetime = _key(Moment)
    ended_at: datetime | None = _column(Moment)
    state: str = _column(Words)
    cause: str | None = _column(Words)
    gpus: float


class FaultRow(SQLModel, table=True):
    """A failed attempt (`incident` is 0), or the beginning of an incident (`attempt` is 0)."""

    __tablename__ = "fault"
    __table_args__ = (Index("ix_fault_cause", "cause", "at", "own_doing", "node", "job_uid", "incident"),)
    job_uid: str = _key(Words)
    incident: int = _key(Count)
    attempt: int = _key(Count)
    at: datetime = _column(Moment)
    cause: str = _column(Words)
    node: str = _column(Words)
    own_doing: bool
    """The evidence clears the node and the cluster."""
    repeat: bool
    """An incident about an attempt that has a row of its own."""


class OutboxRow(SQLModel, table=True):
    """One message on one route. The row stays, without its content, as the record of what became of it."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_due", "state", "route", "due_at"),)
    job_uid: str = _key(Words)
    route: str = _key(Words)
    incident: int = _key(Count)
    step: int = _key(Count)
    id: str = _column(Words, index=True)
    state: str = _column(Words)
    queued_at: datetime = _column(Moment)
    due_at: datetime = _column(Moment)
    """When it is tried next, or was sent."""
    tries: int = _column(Count)
    problem: str = _column(Words)
    settled: bool
    """Its content will not change any more."""
    final: bool
    """It is an opening that tells of the job's end too, so no closing follows."""
    message: bytes = _column(LargeBinary)


class MuteRow(SQLModel, table=True):
    __tablename__ = "mute"
    job_uid: str = _key(Words)
    incident: int = _key(Count)
    muted_by: str = _column(Words)
    at: datetime = _column(Moment)


class StreamRow(SQLModel, table=True):
    """The log of one run of one container."""

    __tablename__ = "log_stream"
    __table_args__ = (Index("ix_log_stream_key", "job_uid", "key", unique=True),)
    id: int = _key(Count)
    job_uid: str = _column(Words)
    key: str = _column(Words)
    identity: bytes = _column(LargeBinary)
    state: str = _column(Words)
    reason: str = _column(Words)
    total: int = _column(Count)
    kept: int = _column(Count)
    last_kept: int = _column(Count)
    """The number of the newest line that was stored."""
    ranked: bool
    updated_at: datetime = _column(Moment)


class LineRow(SQLModel, table=True):
    """`stamp`, `prefix` and `text` together are the line as it came."""

    __tablename__ = "log_line"
    __table_args__ = (Index("ix_log_line_number", "stream_id", "number"), {"sqlite_with_rowid": False})
    stream_id: int = _key(Count)
    position: int = _key(Count)
    number: int = _column(Count)
    arrived: datetime = _column(Moment)
    at: datetime | None = _column(Moment)
    rank: int | None = _column(Count)
    live: bool
    telling: bool
    pinned: bool
    """A telling line or a neighbour of one: it stays when the middle of a long log goes."""
    stamp: str = _column(Words)
    prefix: str = _column(Words)
    text: str = _column(Words)


class ProbeRequestRow(SQLModel, table=True):
    """A look inside a pod that a user asked for, on its way from a web replica to the collector."""

    __tablename__ = "probe_request"
    job_uid: str = _key(Words)
    pod_uid: str = _key(Words)
    namespace: str = _column(Words)
    pod: str = _column(Words)
    container: str = _column(Words)
    asked_at: datetime = _column(Moment)


metadata = SQLModel.metadata


def _table(row: type[SQLModel]) -> Table:
    return metadata.tables[str(row.__tablename__)]


COLLECTOR = _table(CollectorRow)
GAP = _table(GapRow)
NAMESPACE = _table(NamespaceRow)
JOB = _table(JobRow)
REPORT = _table(ReportRow)
LABEL = _table(LabelRow)
FACTS = _table(FactsRow)
OBSERVATION = _table(ObservationRow)
ATTEMPT = _table(AttemptRow)
PLACEMENT = _table(PlacementRow)
ATTEMPT_NODE = _table(AttemptNodeRow)
TRANSITION = _table(TransitionRow)
INCIDENT = _table(IncidentRow)
PERIOD = _table(PeriodRow)
FAULT = _table(FaultRow)
OUTBOX = _table(OutboxRow)
MUTE = _table(MuteRow)
STREAM = _table(StreamRow)
LINE = _table(LineRow)
PROBE_REQUEST = _table(ProbeRequestRow)

OF_A_JOB = [table for table in metadata.sorted_tables if "job_uid" in table.c]

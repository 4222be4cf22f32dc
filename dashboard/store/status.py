"""How the collector is doing, as every replica can read it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec
from sqlalchemy import Connection, select

from dashboard.model.observations import WatchHealth
from dashboard.model.units import utcnow
from dashboard.store.database import once_per_snapshot
from dashboard.store.results import CollectorStatus
from dashboard.store.sql import AnyRow
from dashboard.store.tables.collector import CollectorRow, GapRow

HEARTBEAT_SECONDS = 5
_ALIVE_FOR = timedelta(seconds=30)
_WITH_OPEN_GAPS = (
    select(CollectorRow.heartbeat, CollectorRow.status, GapRow.started_at, GapRow.what, GapRow.namespace, GapRow.reason)
    .outerjoin_from(CollectorRow, GapRow, GapRow.ended_at.is_(None))
    .order_by(GapRow.what, GapRow.namespace)
)


@once_per_snapshot
def _collector(connection: Connection) -> Sequence[AnyRow]:
    """Its row beside each open gap, or once beside nulls."""
    return connection.execute(_WITH_OPEN_GAPS).all()


def open_gaps(connection: Connection) -> list[WatchHealth]:
    rows = (row for row in _collector(connection) if row.what is not None)
    return [WatchHealth(row.started_at, row.what, True, row.namespace, row.reason) for row in rows]


def read_status(connection: Connection) -> CollectorStatus:
    row = _collector(connection)[0]
    status = msgspec.json.decode(row.status, type=CollectorStatus)
    status.heartbeat, status.blind = row.heartbeat, open_gaps(connection)
    status.alive = row.heartbeat is not None and utcnow() - row.heartbeat < _ALIVE_FOR
    starting = status.claimed_at is not None and (status.alive or utcnow() - status.claimed_at < _ALIVE_FOR)
    status.catching_up = starting and not status.synced
    return status


def read_clock(connection: Connection) -> datetime | None:
    """The time that a replay is judged at."""
    return msgspec.json.decode(_collector(connection)[0].status, type=CollectorStatus).clock

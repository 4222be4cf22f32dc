"""A job's incidents with what became of their messages, and muting them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

import msgspec
from sqlalchemy import Connection, and_, bindparam, delete, select, update

from dashboard.model.access import Viewer
from dashboard.model.units import utcnow
from dashboard.store.errors import NotFound
from dashboard.store.outbox import INCIDENT_EVENTS, newest_incident, same_fault, writing_messages
from dashboard.store.reads.visibility import find_job
from dashboard.store.results import Incident
from dashboard.store.sql import UID, put, row_of
from dashboard.store.store import Store
from dashboard.store.tables.incidents import IncidentRow
from dashboard.store.tables.notifications import Event, MuteRow, OutboxRow, State

_SERIES_AND_MUTES = (
    select(IncidentRow.number, IncidentRow.series, MuteRow.muted_by, MuteRow.at)
    .outerjoin(MuteRow, and_(MuteRow.job_uid == IncidentRow.job_uid, MuteRow.incident == IncidentRow.number))
    .where(IncidentRow.job_uid == UID)
    .order_by(IncidentRow.number)
)
_MESSAGES = (
    select(OutboxRow.incident, OutboxRow.route, OutboxRow.event, OutboxRow.state, OutboxRow.due_at)
    .add_columns(OutboxRow.tries, OutboxRow.problem, OutboxRow.recipient)
    .where(OutboxRow.job_uid == UID, OutboxRow.recipient.in_(bindparam("recipients", expanding=True)))
    .order_by(OutboxRow.step, OutboxRow.route)
)


class MessageStatus(msgspec.Struct):
    route: str
    event: Event
    state: State
    """`needless`: it would have said nothing new. `refused`: for good. `unrouted`: its route does not exist now."""
    at: datetime
    """When it was sent, or is tried next."""
    tries: int
    problem: str
    """Why the last try failed."""
    recipient: str = ""


class Mute(msgspec.Struct):
    by: str
    """Empty without sign-in."""
    at: datetime


class ToldIncident(Incident):
    muted: Mute | None
    messages: list[MessageStatus]
    repeats: int | None = None
    """The first incident that had the same fault. For messages and mutes they are one."""


class Incidents(msgspec.Struct):
    incidents: list[ToldIncident]
    other_messages: list[MessageStatus]
    """About notes, and the job's success."""


def told_incidents(store: Store, viewer: Viewer, uid: str, recipients: Collection[str] = ()) -> Incidents:
    """Oldest first. Messages to a person are listed only if that is one of the `recipients`."""
    listed = store.history.incidents(viewer, uid)
    with store.database.reading() as connection:
        rows = connection.execute(_SERIES_AND_MUTES, {"uid": uid}).all() if listed else []
        messages = _messages(connection, uid, recipients)
    series = {row.number: row.series for row in rows}
    mutes = {row.series: Mute(row.muted_by, row.at) for row in rows if row.at}
    incidents = [
        ToldIncident(
            **msgspec.structs.asdict(one),
            muted=mutes.get(series[one.number]),
            messages=messages[one.number],
            repeats=None if series[one.number] == one.number else series[one.number],
        )
        for one in listed
    ]
    return Incidents(incidents, messages[0])


def _messages(connection: Connection, uid: str, recipients: Collection[str]) -> dict[int, list[MessageStatus]]:
    """By incident, with 0 for those about none."""
    found: dict[int, list[MessageStatus]] = defaultdict(list)
    for one in connection.execute(_MESSAGES, {"uid": uid, "recipients": ["", *recipients]}):
        status = MessageStatus(one.route, one.event, one.state, one.due_at, one.tries, one.problem, one.recipient)
        found[one.incident if one.event in INCIDENT_EVENTS else 0].append(status)
    return found


def set_muted(store: Store, viewer: Viewer, uid: str, number: int | None, *, muted: bool) -> None:
    """Of that incident, or the newest, and of all with the same fault.

    Unmuting lets go of what was held back about the one that has not cleared.
    """

    def write() -> None:
        with writing_messages(store) as (connection, touched):
            find_job(connection, viewer, uid)
            incident = number or newest_incident(connection, uid)
            if not (series := same_fault(connection, uid, incident)):
                raise NotFound(f"This job has had no incident{f' {number}' if number else ''}.")
            touched.add(uid)
            if muted:
                mute = row_of(MuteRow, job_uid=uid, incident=incident, muted_by=viewer.name, at=utcnow())
                put(connection, MuteRow, [mute])
                return
            connection.execute(delete(MuteRow).where(MuteRow.job_uid == uid, MuteRow.incident.in_(series)))
            uncleared = select(IncidentRow.number).where(
                IncidentRow.job_uid == uid, IncidentRow.number.in_(series), IncidentRow.cleared_at.is_(None)
            )
            held = (OutboxRow.job_uid == uid, OutboxRow.incident.in_(uncleared), OutboxRow.state == "muted")
            connection.execute(update(OutboxRow).where(*held).values(state="pending", queued_at=utcnow()))

    store.writer.submit(write).result()

"""A job's incidents with what became of their messages, and muting them."""

from datetime import datetime
from typing import Literal

import msgspec
from sqlalchemy import delete, func, select, update

from dashboard.model.access import Viewer
from dashboard.model.units import utcnow
from dashboard.store.changes import Notice, announce
from dashboard.store.errors import NotFound
from dashboard.store.outbox import OPENING, State
from dashboard.store.reads.visibility import find_job
from dashboard.store.results import Incident
from dashboard.store.sql import put
from dashboard.store.store import Store
from dashboard.store.tables import INCIDENT, JOB, MUTE, OUTBOX


class MessageStatus(msgspec.Struct):
    route: str
    event: Literal["opened", "closed"]
    state: State
    """`needless`: a closing whose opening was never sent."""
    at: datetime
    """When it was sent, or is tried next."""
    tries: int
    problem: str
    """Why the last try failed."""


class Mute(msgspec.Struct):
    by: str
    """Empty without sign-in."""
    at: datetime


class ToldIncident(Incident):
    muted: Mute | None
    messages: list[MessageStatus]


def told_incidents(store: Store, viewer: Viewer, uid: str) -> list[ToldIncident]:
    """Oldest first."""
    listed = store.history.incidents(viewer, uid)
    found = {one.number: ToldIncident(**msgspec.structs.asdict(one), muted=None, messages=[]) for one in listed}
    if not found:
        return []
    columns = (column for column in OUTBOX.c if column is not OUTBOX.c.message)
    messages = select(*columns).where(OUTBOX.c.job_uid == uid, OUTBOX.c.incident.between(min(found), max(found)))
    mutes = select(MUTE).where(MUTE.c.job_uid == uid, MUTE.c.incident.between(min(found), max(found)))
    with store.database.reading() as connection:
        for row in connection.execute(mutes):
            found[row.incident].muted = Mute(row.muted_by, row.at)
        for row in connection.execute(messages.order_by(OUTBOX.c.step, OUTBOX.c.route)):
            event: Literal["opened", "closed"] = "opened" if row.step == OPENING else "closed"
            status = MessageStatus(row.route, event, row.state, row.due_at, row.tries, row.problem)
            found[row.incident].messages.append(status)
    return list(found.values())


def set_muted(store: Store, viewer: Viewer, uid: str, number: int | None, *, muted: bool) -> None:
    """Of that incident, or the newest. Unmuting one that has not cleared lets go of what was held back."""

    def write() -> None:
        with store.database.writing() as connection:
            find_job(connection, viewer, uid)
            newest = select(func.max(INCIDENT.c.number)).where(INCIDENT.c.job_uid == uid).correlate(None)
            wanted = INCIDENT.c.number == (number or newest.scalar_subquery())
            query = select(INCIDENT.c.number, INCIDENT.c.cleared_at).where(INCIDENT.c.job_uid == uid, wanted)
            if (incident := connection.execute(query).first()) is None:
                raise NotFound(f"This job has had no incident{f' {number}' if number else ''}.")
            if muted:
                key = {"job_uid": uid, "incident": incident.number}
                put(connection, MUTE, [{**key, "muted_by": viewer.name, "at": utcnow()}])
            else:
                connection.execute(delete(MUTE).where(MUTE.c.job_uid == uid, MUTE.c.incident == incident.number))
            if not muted and incident.cleared_at is None:
                held = (OUTBOX.c.job_uid == uid, OUTBOX.c.incident == incident.number, OUTBOX.c.state == "muted")
                connection.execute(update(OUTBOX).where(*held).values(state="pending", queued_at=utcnow()))
            job = connection.execute(select(JOB.c.namespace, JOB.c.kind).where(JOB.c.uid == uid)).one()
            notices = [Notice("details", uid, job.namespace, job.kind)]
            announce(connection, notices)
        store.changes.publish(notices)

    store.writer.submit(write).result()

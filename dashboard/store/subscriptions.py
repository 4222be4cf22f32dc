"""Who follows which jobs: subscriptions made on a page, and the annotations of the job itself."""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec
from sqlalchemy import Connection, delete, func, or_, select

from dashboard.model.access import Viewer
from dashboard.model.errors import UserError
from dashboard.model.objects import Resource
from dashboard.model.units import utcnow
from dashboard.store.errors import NotFound
from dashboard.store.reads.objects import newest_manifest
from dashboard.store.reads.visibility import visible
from dashboard.store.sql import add, fetch, row_of, rows_of
from dashboard.store.store import Store
from dashboard.store.tables.jobs import JobRow
from dashboard.store.tables.notifications import SubscriptionRow

_LIFETIME = timedelta(days=90)
"""A follower's groups are known only as they were at sign-in, so they must not count for ever."""
_MOST_PER_USER = 500


class FollowedJob(msgspec.Struct):
    namespace: str
    name: str
    uid: str


class Subscription(msgspec.Struct):
    id: str
    job: FollowedJob | None
    """Null when it is for all jobs of the `owners`, or the job is no longer yours to see."""
    owners: list[str]
    destination: str
    recipient: str
    topics: list[str]
    """What is sent besides incidents."""
    expires_at: datetime


def followers_of(connection: Connection, uid: str, owner: str | None) -> list[SubscriptionRow]:
    """Whether each of them may see the job is for the caller to find out."""
    wanted = SubscriptionRow.job_uid == uid
    if owner:
        wanted = or_(wanted, (SubscriptionRow.job_uid == "") & SubscriptionRow.owners.contains(owner, autoescape=True))
    rows = fetch(connection, select(SubscriptionRow).where(wanted, SubscriptionRow.expires_at > utcnow()))
    return [row for row in rows if row.job_uid or owner in row.owners.split()]


def annotations_of(connection: Connection, uid: str) -> dict[str, str]:
    body = newest_manifest(connection, uid)
    return msgspec.json.decode(body, type=Resource).metadata.annotations if body else {}


def subscriptions_of(store: Store, viewer: Viewer) -> list[Subscription]:
    """Newest first."""
    query = select(SubscriptionRow).where(
        SubscriptionRow.user_name == viewer.name, SubscriptionRow.expires_at > utcnow()
    )
    with store.database.reading() as connection:
        rows = fetch(connection, query.order_by(SubscriptionRow.expires_at.desc()))
        named = select(JobRow.namespace, JobRow.name, JobRow.uid).where(visible(viewer))
        jobs = {j.uid: FollowedJob(*j) for j in rows_of(connection, named, JobRow.uid, {row.job_uid for row in rows})}
    return [
        Subscription(
            row.id,
            jobs.get(row.job_uid),
            row.owners.split(),
            row.destination,
            row.recipient,
            row.topics.split(),
            row.expires_at,
        )
        for row in rows
    ]


def subscribe(
    store: Store,
    viewer: Viewer,
    identity: bytes,
    *,
    job_uid: str = "",
    owners: Sequence[str] = (),
    destination: str,
    recipient: str,
    topics: Sequence[str],
) -> None:
    """It takes the place of the user's earlier one for the same jobs and the same recipient."""
    row = row_of(
        SubscriptionRow,
        id=str(uuid.uuid4()),
        job_uid=job_uid,
        owners=" ".join(owners),
        user_name=viewer.name,
        identity=identity,
        destination=destination,
        recipient=recipient,
        topics=" ".join(topics),
        expires_at=utcnow() + _LIFETIME,
    )
    own = SubscriptionRow.user_name == viewer.name
    same_jobs = (SubscriptionRow.job_uid == job_uid, SubscriptionRow.owners == " ".join(owners))
    same_reader = (SubscriptionRow.destination == destination, SubscriptionRow.recipient == recipient)

    def write() -> None:
        with store.database.writing() as connection:
            connection.execute(delete(SubscriptionRow).where(SubscriptionRow.expires_at <= utcnow()))
            connection.execute(delete(SubscriptionRow).where(own, *same_jobs, *same_reader))
            if connection.scalars(select(func.count()).select_from(SubscriptionRow).where(own)).one() >= _MOST_PER_USER:
                raise UserError(f"You have {_MOST_PER_USER} subscriptions, which is the most. End one first.")
            add(connection, SubscriptionRow, [row])

    store.writer.submit(write).result()


def unsubscribe(store: Store, viewer: Viewer, subscription: str) -> None:
    def write() -> None:
        own = (SubscriptionRow.id == subscription, SubscriptionRow.user_name == viewer.name)
        with store.database.writing() as connection:
            if not connection.execute(delete(SubscriptionRow).where(*own)).rowcount:
                raise NotFound("You have no such subscription.")

    store.writer.submit(write).result()

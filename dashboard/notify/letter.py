"""A stored message as one route may read it. As JSON, this is the body of a generic webhook."""

from datetime import datetime
from typing import Literal
from urllib.parse import quote

import msgspec

from dashboard.model.access import for_viewer, verdict_for
from dashboard.model.report import Report, Verdict
from dashboard.notify.routes import Route
from dashboard.store.outbox import OPENING, Delivery

Outcome = Literal["recovered", "succeeded", "failed", "deleted", "cleared"]


class IncidentFacts(msgspec.Struct):
    number: int
    opened_at: datetime
    verdict: Verdict


class Letter(msgspec.Struct):
    id: str
    event: Literal["opened", "closed"]
    outcome: Outcome | None
    at: datetime
    url: str
    owner: str | None
    replay: bool
    incident: IncidentFacts
    job: Report


class Letterhead(msgspec.Struct, frozen=True):
    """What all messages of one server share."""

    base_url: str
    owner_label: str
    replay: bool = False


def write_letter(delivery: Delivery, route: Route, head: Letterhead) -> Letter:
    message, job = delivery.message, delivery.message.report
    viewer, opening = route.viewer(job), message.step == OPENING
    path = "/".join(quote(name, safe="") for name in (job.namespace, job.name))
    return Letter(
        id=delivery.id,
        event="opened" if opening else "closed",
        outcome=None if opening and not job.over else _outcome(job),
        at=message.at,
        url=f"{head.base_url}/jobs/{path}?uid={quote(job.uid, safe='')}",
        owner=job.labels.get(head.owner_label) or None,
        replay=head.replay,
        incident=IncidentFacts(
            message.incident, message.opened_at, verdict_for(message.verdict, viewer, job.namespace)
        ),
        job=for_viewer(job, viewer),
    )


def _outcome(job: Report) -> Outcome:
    """`cleared` claims no more than that the verdict is gone: the job may be queued, suspended or starting."""
    if job.last_state or (job.deleted_at and job.state not in ("succeeded", "failed")):
        return "deleted"
    if job.state == "succeeded" or job.state == "failed":
        return job.state
    return "recovered" if job.state == "running" else "cleared"

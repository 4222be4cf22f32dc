"""What Kubernetes holds about a job: its pods, its events and its manifest."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from dashboard.model.objects import Event
from dashboard.web.context import Ctx, NamedJob
from dashboard.web.filters import Search
from dashboard.web.pages.frame import job_page
from dashboard.web.views.manifest import show_manifest
from dashboard.web.views.paging import Slice
from dashboard.web.views.pods import list_pods

router = APIRouter(prefix="/jobs/{namespace}/{name}", include_in_schema=False)

PageNumber = Annotated[int, Query(ge=1)]
_MOST_EVENTS = 2000


def _words(event: Event) -> str:
    return f"{event.type} {event.reason} {event.involved_object.name} {event.message}".lower()


@router.get("/pods")
def pods_page(ctx: Ctx, job: NamedJob, q: Search = "", page: PageNumber = 1) -> Response:
    return job_page(ctx, job, "job/pods.html", q=q, pods=Slice.numbered(list_pods(job, q), page))


@router.get("/events")
def events_page(
    ctx: Ctx, job: NamedJob, q: Search = "", warnings: bool = False, event: str = "", page: PageNumber = 1
) -> Response:
    kept = ctx.store.objects.events(ctx.viewer, job.uid, limit=_MOST_EVENTS)
    events = [one for one in reversed(kept) if q.lower() in _words(one) and (one.type == "Warning" or not warnings)]
    place = next((index for index, one in enumerate(events) if event and one.metadata.uid == event), None)
    return job_page(
        ctx,
        job,
        "job/events.html",
        q=q,
        warnings=warnings,
        linked=event,
        link_is_stale=bool(event) and place is None,
        cut=len(kept) == _MOST_EVENTS,
        events=Slice.numbered(events, page) if place is None else Slice.holding(events, place),
    )


@router.get("/manifest")
def manifest_page(ctx: Ctx, job: NamedJob, field: Search = "", pod: str = "") -> Response:
    manifest = ctx.store.objects.manifest(ctx.viewer, job.uid)
    role = next((one.role for one in job.pods if one.name == pod), "")
    return job_page(ctx, job, "job/manifest.html", manifest=show_manifest(manifest, field, role) if manifest else None)

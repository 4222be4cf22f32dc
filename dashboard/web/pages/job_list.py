"""The job list."""

from typing import get_args

from fastapi import APIRouter, Response

from dashboard.model.report import JobState, Overview
from dashboard.web.context import Ctx
from dashboard.web.filters import ME, Cursor, WantedJobs, unknown_me

router = APIRouter(include_in_schema=False)

_PAGE = 50
_FIRST: tuple[JobState, ...] = ("failing", "stalled", "failed", "pending", "starting", "running")
_STATES = (*_FIRST, *(state for state in get_args(JobState) if state not in _FIRST))


def _heading(job: Overview) -> str:
    if job.deleted_at:
        return "Deleted"
    if job.state in ("failed", "succeeded"):
        return job.state.capitalize()
    return "Needs attention" if job.verdict or job.state in ("failing", "stalled") else "In progress"


@router.get("/")
def job_list(ctx: Ctx, wanted: WantedJobs, cursor: Cursor = None) -> Response:
    with ctx.store.database.snapshot():
        jobs = ctx.store.jobs
        wanted = jobs.search(ctx.viewer, wanted)
        page, counts = jobs.page(ctx.viewer, wanted, limit=_PAGE, cursor=cursor), jobs.counts(ctx.viewer, wanted)
        asked = ctx.request.query_params
        return ctx.page(
            "jobs.html",
            rows=[(_heading(job), job) for job in page.jobs],
            following=page.next,
            cursor=cursor,
            previous=cursor and jobs.previous(ctx.viewer, wanted, limit=_PAGE, cursor=cursor),
            wanted=wanted,
            asked={"owner": asked.getlist("owner"), "label": ",".join(asked.getlist("label"))},
            unknown_me=unknown_me(ctx.viewer, wanted),
            counts=[(state, counts.get(state, 0)) for state in _STATES if counts.get(state) or state in wanted.states],
            namespaces=jobs.namespaces(ctx.viewer),
            causes=jobs.causes(ctx.viewer),
            owners=[*([ME] if ctx.viewer.name else []), *jobs.owners(ctx.viewer)],
        )

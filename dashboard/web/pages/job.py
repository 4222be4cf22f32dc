"""A job's overview: the verdict, the ranks, the timeline and the attempts."""

from fastapi import APIRouter, Response

from dashboard.model.report import Attempt, Report
from dashboard.web.fleet.across import look_across
from dashboard.web.inside import MayProbe, look_inside
from dashboard.web.pages.frame import ViewedJob, job_page
from dashboard.web.pages.logs import last_lines
from dashboard.web.progress import view_progress
from dashboard.web.views.rank_map import map_ranks
from dashboard.web.views.timeline import draw_timeline

router = APIRouter(include_in_schema=False)

_MOST_ATTEMPTS = 8


def _attempts_around(job: Report, chosen: Attempt | None) -> list[Attempt]:
    """The newest attempts, or those around an older one."""
    latest = max(0, len(job.attempts) - _MOST_ATTEMPTS)
    first = min(latest, max(0, job.attempts.index(chosen) - _MOST_ATTEMPTS // 2)) if chosen else latest
    return job.attempts[first : first + _MOST_ATTEMPTS]


@router.get("/jobs/{namespace}/{name}")
def overview(view: ViewedJob, may_probe: MayProbe) -> Response:
    ctx, job, store, viewer = view.ctx, view.job, view.ctx.store, view.ctx.viewer
    attempts = _attempts_around(job, view.chosen)
    numbers = [one.number for one in attempts] or [1]
    with ctx.store.database.snapshot():
        histories = store.history.ranks(viewer, job.uid, *numbers)
        return job_page(
            view,
            "job/overview.html",
            across=look_across(ctx, job),
            attempts=attempts,
            rank_map=map_ranks(view.ranks, view.pods, set(view.verdict.culprit_ranks if view.verdict else ())),
            timeline=draw_timeline(job, attempts, histories, store.objects.events(viewer, job.uid), ctx.now),
            log=last_lines(view),
            progress=view_progress(view),
            inside=look_inside(ctx, job, may_probe),
            namesakes=store.jobs.namesakes(viewer, job.namespace, job.name, but=job.uid),
        )

"""A job's overview: the verdict, the ranks, the timeline and the attempts."""

from fastapi import APIRouter, Response

from dashboard.model.report import Attempt, Report
from dashboard.store.results import LogFilter
from dashboard.web.context import Ctx, NamedJob
from dashboard.web.filters import AttemptNumber
from dashboard.web.fleet.across import look_across
from dashboard.web.inside import MayProbe, look_inside
from dashboard.web.pages.frame import chosen_attempt, job_page, telling_attempt
from dashboard.web.pages.logs import last_lines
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
def overview(ctx: Ctx, job: NamedJob, may_probe: MayProbe, attempt: AttemptNumber = None) -> Response:
    store, viewer = ctx.store, ctx.viewer
    chosen = chosen_attempt(job, attempt)
    shown, attempts = chosen or telling_attempt(job), _attempts_around(job, chosen)
    numbers = [one.number for one in attempts] or [1]
    histories = [history for number in numbers for history in store.history.ranks(viewer, job.uid, number)]
    verdict, ranks = chosen.verdict if chosen else job.verdict, job.ranks
    if chosen:
        ranks = next((history.ranks() for history in histories if history.attempt == chosen.number), [])
    return job_page(
        ctx,
        job,
        "job/overview.html",
        across=look_across(ctx, job),
        chosen=chosen,
        shown=shown,
        attempts=attempts,
        verdict=verdict,
        rank_map=map_ranks(ranks, job.pods, set(verdict.culprit_ranks if verdict else ())),
        timeline=draw_timeline(job, attempts, histories, store.objects.events(viewer, job.uid), ctx.now),
        log=last_lines(ctx, job, LogFilter(stream=shown.stream), 14) if shown and shown.stream else None,
        inside=look_inside(ctx, job, may_probe),
        namesakes=[other for other in store.jobs.namesakes(viewer, job.namespace, job.name) if other.uid != job.uid],
    )

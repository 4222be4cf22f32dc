"""A job's logs: their own page, the last lines that other pages show, and kernel lines from a paste."""

from dataclasses import replace as with_fields
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from msgspec.structs import replace

from dashboard.store.results import LogFilter, LogLine, StreamInfo
from dashboard.web.filters import Cursor, RankNumber, WantedLines, streams_passing
from dashboard.web.first_error import find_first_error
from dashboard.web.links import Value
from dashboard.web.pages.frame import JobView, ViewedJob, job_page
from dashboard.web.views.citations import cited, is_quoted
from dashboard.web.views.log_window import LogReader, Window

router = APIRouter(prefix="/jobs/{namespace}/{name}", include_in_schema=False)

_MOST_PODS = 64
_MOST_ATTEMPTS = 200
_ROWS_OF_JOB, _ROWS_OF_RANK = 14, 60


def last_lines(view: JobView, rank: int | None = None) -> Window | None:
    """Of the attempt that is shown. None if the viewer may not read logs."""
    if not view.reads_logs:
        return None
    wanted = LogFilter(rank=rank, attempt=view.shown.number if view.shown else None)
    fetch = partial(view.ctx.store.logs.lines, view.ctx.viewer, view.job.uid, wanted)
    return LogReader(fetch).backward(None, _ROWS_OF_JOB if rank is None else _ROWS_OF_RANK)


def _refused(view: JobView) -> Response:
    response = job_page(view, "job/no_logs.html")
    response.status_code = 403
    return response


def _nearest_kept(view: JobView, stream: str, number: int) -> LogLine | None:
    near = view.ctx.store.logs.around(view.ctx.viewer, view.job.uid, stream, number, context=1).lines
    return min(near, key=lambda kept: abs(kept.number - number), default=None)


def _may_grow(view: JobView, streams: list[StreamInfo]) -> bool:
    ended = {attempt.number for attempt in view.job.attempts if attempt.ended_at}
    ended.update(attempt.number for attempt in view.job.attempts[:-1])
    if view.chosen and view.chosen.number in ended:
        return False
    return any(stream.state == "following" and stream.attempt not in ended for stream in streams)


@router.get("/logs")
def logs_page(
    view: ViewedJob,
    wanted: WantedLines,
    line: Annotated[int | None, Query(ge=1, le=2**62)] = None,
    of: str = "",
    after: Cursor = None,
    before: Cursor = None,
    start: bool = False,
    unfolded: bool = False,
) -> Response:
    """`line` is a line of the stream `of`, or else of the one stream that is asked for."""
    ctx, job = view.ctx, view.job
    if wanted.stream:
        # A worker's own log belongs to no attempt.
        wanted = replace(wanted, attempt=None)
    reader = LogReader(partial(ctx.store.logs.lines, ctx.viewer, job.uid, wanted), fold=not unfolded)
    with ctx.store.database.snapshot():
        if not view.reads_logs:
            return _refused(view)
        here = _nearest_kept(view, of or wanted.stream, line) if line and (of or wanted.stream) else None
        if here:
            window = reader.around(here)
        elif after or start:
            window = reader.forward(after)
        else:
            window = reader.backward(before)
        streams = ctx.store.logs.streams(ctx.viewer, job.uid)
        in_view = streams_passing(wanted, streams)
        pods = {one.pod for one in streams} | {rank.pod for rank in job.ranks if rank.pod}
        filters: dict[str, Value] = {"rank": wanted.rank, "pod": wanted.pod, "stream": wanted.stream, "q": wanted.q}
        return job_page(
            view,
            "job/logs.html",
            links=with_fields(view.links, log_filters=filters | {"unfolded": int(unfolded) or None}),
            log=window,
            wanted=wanted,
            unfolded=unfolded,
            line=line,
            following=not (here or after or before or start),
            may_grow=_may_grow(view, in_view),
            streams=in_view,
            first_error=find_first_error(ctx, job, wanted),
            pods=sorted(pods, key=lambda name: (len(name), name)) if len(pods) <= _MOST_PODS else None,
            attempts=job.attempts[-_MOST_ATTEMPTS:],
        )


@router.get("/output")
def output_fragment(view: ViewedJob, rank: RankNumber = None) -> Response:
    """The last lines on a job's or a rank's page. They change far more often than the rest of it."""
    with view.ctx.store.database.snapshot():
        log = last_lines(view, rank)
        return view.ctx.page("job/output.html", job=view.job, links=view.links, shown=view.shown, log=log, of_rank=rank)


@router.get("/kernel")
def kernel_page(view: ViewedJob, cite: str = "") -> Response:
    if not view.reads_logs:
        return _refused(view)
    pastes = view.ctx.store.objects.kernel_lines(view.ctx.viewer, view.job.uid)
    lines, item = [(paste.node, text) for paste in pastes for text in paste.lines], cited(view.job, cite)
    here = next((index for index, (_, text) in enumerate(lines) if item and is_quoted(text, item)), None)
    return job_page(view, "job/kernel.html", lines=lines, here=here)

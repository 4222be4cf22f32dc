"""When an attempt printed, how steadily, and how long it is known to have been quiet."""

import re
from collections import Counter
from datetime import datetime, timedelta
from functools import lru_cache

from dashboard.diagnosis.context.attempts import AttemptFacts, latest
from dashboard.diagnosis.context.job import JobContext, derived
from dashboard.diagnosis.context.progress import ESTABLISHED, all_progress, has_held_bar, progress_of, unseen_seconds
from dashboard.diagnosis.logs.record import LogFacts
from dashboard.logtext.lines import read_line
from dashboard.model.report import Gap
from dashboard.model.units import EPOCH, format_duration

_PATIENCE = 2.5
"""A silence must outlast the longest pause that the job has come back from by this factor."""
_IN_A_PHASE = 4
"""An evaluation, a checkpoint or a compilation that has begun gets this many times the floor."""
_LONGEST_SILENT_PHASE = 1800
_UNSEEN_MARGIN = 1.25
_MARKS = (0, 10, 30, 60, 120, 300, 600, 900, 1800, 2700, 3600, 5400)


def read_until(ctx: JobContext, run: AttemptFacts) -> datetime | None:
    """Up to when the log is known to be complete. Time when it was out of sight is never silence."""
    log = run.log
    if log is None or not log.followed_at:
        return None
    if log.state == "following" or run.stopped_at:
        return min(ctx.now, run.stopped_at or ctx.now)
    return log.interrupted_at or min((gap.start for gap in _unread_gaps(ctx, log)), default=None)


def _unread_gaps(ctx: JobContext, log: LogFacts) -> list[Gap]:
    """Times of blindness after which the log has not been read anew, so that what was printed in them is unknown."""
    read_at = latest(log.followed_at, log.heard_at) or EPOCH
    return [gap for gap in ctx.facts.head.gaps if gap.what == "*" and (gap.end is None or gap.end > read_at)]


def quiet_for(ctx: JobContext, run: AttemptFacts, since: datetime | None, seconds: float) -> bool:
    """Whether the log is known to have been read for that long after `since`."""
    until = read_until(ctx, run)
    if until is None or since is None or run.log is None:
        return False
    for gap in _unread_gaps(ctx, run.log) if run.log.state != "ended" else ():
        seconds += max((min(gap.end or until, until) - max(gap.start, since)).total_seconds(), 0)
    return ctx.due(since, seconds) and until - since >= timedelta(seconds=seconds)


def quiet_since(run: AttemptFacts) -> datetime | None:
    """None if it has printed, but its lines have no times."""
    if run.log and run.log.output and not run.heard_at:
        return None
    return latest(run.heard_at, run.started_at)


def silent_since(ctx: JobContext, run: AttemptFacts) -> datetime | None:
    """As `quiet_since`, with bars. A bar's line is stamped long before its last frame was drawn."""
    drawn = (progress.worked_at for _, progress in all_progress(ctx, run) if has_held_bar(progress))
    return latest(quiet_since(run), *drawn)


def longest_pause(ctx: JobContext, run: AttemptFacts) -> float:
    """That this attempt or an earlier one came back from. Until it has a rhythm, the wait for the first line counts."""
    pauses = [0.0]
    warming_up = output_interval(run.log) is None and not (run.log and run.log.output > 50)
    for other in ctx.attempts:
        progress = progress_of(ctx, other)
        if other.number <= run.number and progress and has_held_bar(progress.facts):
            pauses.append(progress.longest_gap)
        elif other.number <= run.number and other.log:
            first = other.clock(other.log.first_output_at)
            pauses.append(other.log.longest_pause)
            if first and other.started_at and warming_up:
                pauses.append((first - other.started_at).total_seconds())
    return max(pauses)


@derived
def stall_threshold(ctx: JobContext, run: AttemptFacts) -> float | None:
    """For how long it must print nothing."""
    floor, progress = ctx.stall_floor, progress_of(ctx, run)
    if floor is None:
        return None
    threshold = max(floor, _PATIENCE * longest_pause(ctx, run))
    if progress is None:
        return max(threshold, _IN_A_PHASE * floor) if bar_may_be_held(ctx, run) else threshold
    if progress.in_phase:
        threshold = max(threshold, min(_IN_A_PHASE * floor, _LONGEST_SILENT_PHASE))
    return threshold + _UNSEEN_MARGIN * unseen_seconds(progress)


def standstill_threshold(ctx: JobContext, run: AttemptFacts) -> float | None:
    """For how long its step must stand still while it prints."""
    threshold, progress = stall_threshold(ctx, run), progress_of(ctx, run)
    if threshold is None or progress is None or ctx.stall_floor is None:
        return None
    known = (progress_of(ctx, other) for other in ctx.attempts if other.number <= run.number)
    longest = max(one.longest_gap for one in known if one)
    return max(threshold, _PATIENCE * longest, _IN_A_PHASE * ctx.stall_floor * progress.in_phase)


def bar_may_be_held(ctx: JobContext, run: AttemptFacts) -> bool:
    """The job draws bars, and that of its training has yet to be seen."""
    return progress_of(ctx, run) is None and any(progress.bar_expected for _, progress in all_progress(ctx, run))


def has_rhythm(ctx: JobContext, run: AttemptFacts) -> bool:
    progress = progress_of(ctx, run)
    if progress and (progress.counter.advances >= ESTABLISHED or unseen_seconds(progress)):
        return True
    return output_interval(run.log) is not None and not bar_may_be_held(ctx, run)


def output_interval(log: LogFacts | None) -> float | None:
    """The usual seconds between its last lines, if they are one kind of line repeated at different times."""
    times = _times_of_commonest(tuple(entry.raw for entry in log.tail), log.stamped) if log else ()
    if len(times) < 3 or log is None or not log.first_output_at or not log.output_at:
        return None
    span = (times[-1] - times[0]).total_seconds()
    if span >= 0.5:
        return span / (len(times) - 1)
    whole = (log.output_at - log.first_output_at).total_seconds()
    return whole / log.output if log.output > 100 and whole > 5 else None


@lru_cache(maxsize=64)
def _times_of_commonest(tail: tuple[str, ...], stamped: bool) -> tuple[datetime, ...]:
    lines = [read_line(raw.encode(), stamped) for raw in tail]
    shapes = [re.sub(r"[\d.,:+-]+|\s+", "", line.text)[:40] for line in lines]
    shape = Counter(shapes).most_common(1)[0][0] if shapes else ""
    return tuple(line.at for line, own in zip(lines, shapes, strict=True) if own == shape and line.at)


def at_least(ctx: JobContext, since: datetime, until: datetime, threshold: float) -> str:
    """How long, rounded down to a mark, so that the sentence stays true until the next mark wakes the job."""
    seconds = (until - since).total_seconds() + 1e-3  # A mark must not be missed by a rounded microsecond.
    hours = int(seconds // 3600)
    marks = [*_MARKS, threshold, max(hours, 2) * 3600, (hours + 1) * 3600]
    ctx.due(since, min(mark for mark in marks if mark > seconds))
    return format_duration(max(mark for mark in marks if mark <= max(seconds, 0)))

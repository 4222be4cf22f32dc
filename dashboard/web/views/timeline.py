"""Lanes on one time axis: the launcher's attempts, and each rank or group of like ranks. Places are percentages."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from dashboard.model.objects import Event
from dashboard.model.report import Attempt, Gap, RankHistory, Report, Transition
from dashboard.web.wording import RANK_ORDER

_OWN_LANES, _MOST_LANES = 8, 12
_END = 96
"""Where the clock stops. The last state runs on from there, so that it shows however recent it is."""
_NARROWEST = 0.4
_TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)


@dataclass(frozen=True)
class Span:
    x: float
    width: float
    state: str
    basis: str
    at: datetime
    attempt: int


@dataclass(frozen=True)
class Lane:
    ranks: list[int]
    spans: list[Span]


@dataclass(frozen=True)
class Timeline:
    launcher: list[Span]
    lanes: list[Lane]
    unshown: int
    """How many ranks found no lane."""
    events: list[tuple[float, Event]]
    gaps: list[tuple[float, float, Gap]]
    ticks: list[tuple[float, str]]
    seconds: float


@dataclass(frozen=True)
class _Axis:
    start: float
    end: float

    def x(self, moment: datetime) -> float:
        share = (moment.timestamp() - self.start) / (self.end - self.start)
        return round(_END * min(1, max(0, share)), 2)

    def ticks(self) -> Iterator[tuple[float, str]]:
        rough = (self.end - self.start) / 7
        step = next((step for step in _TICKS if step >= rough), math.ceil(rough / 86400) * 86400)
        pattern = "%H:%M:%S" if step < 60 else "%H:%M" if step < 21600 else "%b %d %H:%M" if step < 86400 else "%b %d"
        for second in range(math.ceil(self.start / step) * step, int(self.end), step):
            moment = datetime.fromtimestamp(second, UTC)
            if self.x(moment) < 90:
                yield self.x(moment), moment.strftime(pattern)


@dataclass(frozen=True)
class _Step:
    attempt: int
    at: datetime
    transition: Transition
    ranks: set[int]


def _dated(moment: datetime | None) -> datetime | None:
    return moment if moment and moment.year > 1970 else None


def _like_ranks(steps: list[_Step]) -> list[set[int]]:
    """Ranks that went through the same states in each attempt."""
    everyone: set[int] = set().union(*(step.ranks for step in steps))
    if len(everyone) <= _OWN_LANES:
        return [{rank} for rank in everyone]
    members: dict[tuple[int, str], set[int]] = defaultdict(set)
    for step in steps:
        members[step.attempt, step.transition.state] |= step.ranks
    groups = [everyone]
    for ranks in members.values():
        groups = [part for group in groups for part in (group & ranks, group - ranks) if part]
    return groups


def _lane(ranks: set[int], steps: list[_Step], axis: _Axis) -> Lane:
    first = min(ranks)
    own = [step for step in steps if first in step.ranks]
    own = [step for i, step in enumerate(own) if not i or step.transition.state != own[i - 1].transition.state]
    edges: list[float] = []
    for step in own:
        edges.append(min(99, max(axis.x(step.at), edges[-1] + _NARROWEST if edges else 0)))
    spans = [
        Span(round(x, 2), round(end - x, 2), step.transition.state, step.transition.basis, step.at, step.attempt)
        for step, x, end in zip(own, edges, [*edges[1:], 100], strict=True)
    ]
    return Lane(sorted(ranks), spans)


def _oddness(lane: Lane) -> tuple[int, int, int]:
    faults = [RANK_ORDER.index(span.state) for span in lane.spans if span.state in ("failed", "lost")]
    return min(faults, default=len(RANK_ORDER)), len(lane.ranks), lane.ranks[0]


def _launcher(attempts: list[Attempt], axis: _Axis) -> Iterator[Span]:
    for attempt, following in zip(attempts, [*attempts[1:], None], strict=False):
        if start := _dated(attempt.started_at):
            end = attempt.ended_at or (following and following.started_at)
            width = max(_NARROWEST, (axis.x(end) if end else 100) - axis.x(start))
            yield Span(axis.x(start), round(width, 2), attempt.state, "observed", start, attempt.number)


def _markers(events: list[Event], axis: _Axis) -> list[tuple[float, Event]]:
    """One event in each place, and a warning rather than any other."""
    places: dict[int, tuple[float, Event]] = {}
    for event in sorted(events, key=lambda event: event.type == "Warning"):
        if event.first_at and axis.start - 1 <= event.first_at.timestamp() <= axis.end + 1:
            places[round(axis.x(event.first_at) / 1.5)] = axis.x(event.first_at), event
    return list(places.values())


def draw_timeline(
    job: Report, attempts: list[Attempt], histories: list[RankHistory], events: list[Event], now: datetime
) -> Timeline | None:
    """None when the input has no times."""
    steps = [
        _Step(history.attempt, at, transition, set(transition.ranks))
        for history in histories
        for transition in history.transitions
        if transition.ranks and (at := _dated(transition.at))
    ]
    moments = [step.at for step in steps] + [at for attempt in attempts if (at := _dated(attempt.started_at))]
    if not moments:
        return None
    later = [attempt.started_at for attempt in job.attempts if attempts and attempt.number > attempts[-1].number]
    end = max([*moments, next(filter(None, [*later, job.ended_at, job.deleted_at]), now)]).timestamp()
    axis = _Axis(min(min(moments).timestamp(), end - 1), end)
    groups = _like_ranks(steps)
    # Drawing a lane reads every step, so only the rarest groups and the largest are drawn.
    groups.sort(key=len)
    drawn = groups if len(groups) <= _MOST_LANES else [*groups[: _MOST_LANES - 1], groups[-1]]
    gaps = [
        (axis.x(gap.start), round(max(_NARROWEST, (axis.x(gap.end) if gap.end else 100) - axis.x(gap.start)), 2), gap)
        for gap in job.gaps[-_MOST_LANES:]
        if gap.start.timestamp() <= axis.end and (gap.end or now).timestamp() >= axis.start
    ]
    return Timeline(
        launcher=list(_launcher(attempts, axis)),
        lanes=sorted((_lane(group, steps, axis) for group in drawn), key=_oddness),
        unshown=sum(map(len, groups)) - sum(map(len, drawn)),
        events=_markers(events, axis),
        gaps=gaps,
        ticks=list(axis.ticks()),
        seconds=axis.end - axis.start,
    )

"""Times when unrelated jobs failed alike, which points at something that they share."""

import bisect
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

import msgspec

from dashboard.fleet.chance import SURPRISING, chance_of_at_least
from dashboard.fleet.faults import Fault
from dashboard.fleet.suspects import NODE_CAUSES

SHARED_CAUSES = {
    "dns": "the cluster's DNS",
    "network": "the cluster's network",
    "ssh-unreachable": "the cluster's network",
    "image-pull": "the image registry and the nodes' way to it",
    "volume": "the cluster's storage",
}
"""With what an admin should look at."""

_AT_ONCE = timedelta(minutes=10)
_USUAL_OVER = timedelta(days=1)
_LEAST_JOBS = 3
_MOST_COMPARED = 200


class Outage(msgspec.Struct):
    cause: str
    start: datetime
    end: datetime
    """When the last of its failures began."""
    job_uids: set[str]


def outages(onsets: list[Fault], *, several_nodes: bool) -> list[Outage]:
    """`onsets` are the first faults of incidents, so that retries do not count. Oldest first."""
    found: list[Outage] = []
    for cause in SHARED_CAUSES:
        alike = sorted((one for one in onsets if one.cause == cause), key=lambda one: one.at)
        found += _of_one_cause(alike, by_node=several_nodes and cause in NODE_CAUSES)
    return sorted(found, key=lambda outage: outage.start)


def _of_one_cause(faults: list[Fault], *, by_node: bool) -> Iterator[Outage]:
    times = [fault.at for fault in faults]
    first = 0
    while first < len(faults):
        end = bisect.bisect_right(times, times[first] + _AT_ONCE)
        usual = (first - bisect.bisect_left(times, times[first] - _USUAL_OVER) + 1) * (_AT_ONCE / _USUAL_OVER)
        burst = faults[first : min(end, first + _MOST_COMPARED)]
        if not _stands_out(burst, usual) or (by_node and _one_node_explains(burst)):
            first += 1
            continue
        while end < len(faults) and times[end] - times[end - 1] <= _AT_ONCE:
            end += 1
        yield Outage(faults[first].cause, times[first], times[end - 1], {one.job_uid for one in faults[first:end]})
        first = end


def _stands_out(burst: list[Fault], usual: float) -> bool:
    origins = {fault.origin for fault in burst}
    if len(origins) < _LEAST_JOBS or len({origin.user for origin in origins}) < 2:
        return False
    # Any ten minutes of a day could have held the burst.
    return chance_of_at_least(len(origins), usual) * (_USUAL_OVER / _AT_ONCE) < SURPRISING


def _one_node_explains(burst: list[Fault]) -> bool:
    on_one = max(Counter(fault.node for fault in burst if fault.node).values(), default=0)
    return len(burst) - on_one < 2

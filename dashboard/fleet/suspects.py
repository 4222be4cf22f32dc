"""Which nodes fail more jobs than their share.

A job counts once per node, however often it was retried or resubmitted. What a node is expected to see depends on
who ran there: a user whose jobs fail everywhere explains the failures wherever they begin.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from dashboard.fleet.chance import SURPRISING, chance_of_at_least
from dashboard.fleet.faults import Fault
from dashboard.fleet.names import Origin

_MOSTLY_THE_NODE = frozenset({"gpu-error", "node-failure", "network", "worker-lost", "evicted"})
_OFTEN_THE_JOB = frozenset({"disk-full", "image-pull", "volume", "container-start", "ssh-unreachable"})
NODE_CAUSES = _MOSTLY_THE_NODE | _OFTEN_THE_JOB

_USUAL_RATE, _WEIGHT_OF_USUAL = 0.005, 100
"""Stands in for the cluster's own rate until about this many stays of a job on a node have been seen."""
_WEIGHT_OF_CLUSTER = 10
"""The same for a user's rate, for which the cluster's stands in."""


def candidates(faults: Iterable[Fault]) -> set[str]:
    """Nodes on which enough different jobs failed for that to mean anything."""
    by_node: dict[str, list[Fault]] = defaultdict(list)
    for fault in faults:
        by_node[fault.node].append(fault)
    return {node for node, there in by_node.items() if _different_enough(there)}


def _different_enough(faults: list[Fault]) -> bool:
    jobs = {fault.origin for fault in faults}
    telling = {fault.origin for fault in faults if fault.cause in _MOSTLY_THE_NODE}
    if len({job.user for job in jobs}) == 1:
        return len(telling) >= 3
    return len(telling) >= 2 or len(jobs) >= 3


def suspects(faults: list[Fault], stays: Iterable[tuple[str, Origin]]) -> set[str]:
    """`faults` each have a node and one of `NODE_CAUSES`. `stays` tell which jobs had ranks on which node."""
    failed = {(fault.node, fault.origin) for fault in faults}
    stayed = failed | set(stays)
    bar = SURPRISING / max(len({node for node, _ in stayed}), 1)
    found: set[str] = set()
    # One bad node raises the rates that the others are held to, so they are judged again without it.
    while True:
        rest = [_Tally(pair for pair in pairs if pair[0] not in found) for pairs in (failed, stayed)]
        more = {node for node in candidates(faults) - found if _chance(node, *rest) < bar}
        if not more:
            return found
        found |= more


class _Tally:
    def __init__(self, pairs: Iterable[tuple[str, Origin]]) -> None:
        self.on: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self.of: Counter[tuple[str, str]] = Counter()
        for node, origin in pairs:
            self.on[node][origin.user] += 1
            self.of[origin.user] += 1
        self.total = self.of.total()


def _chance(node: str, failed: _Tally, stayed: _Tally) -> float:
    """That this many jobs would fail on the node if it were like the others."""
    failed_here, stayed_here = failed.on[node], stayed.on[node]
    elsewhere = failed.total - failed_here.total(), stayed.total - stayed_here.total()
    cluster = _rate(*elsewhere, _USUAL_RATE, _WEIGHT_OF_USUAL)
    expected = sum(
        count * _rate(failed.of[user] - failed_here[user], stayed.of[user] - count, cluster, _WEIGHT_OF_CLUSTER)
        for user, count in stayed_here.items()
    )
    # A user who has been lucky so far is still exposed to what befalls everyone.
    return chance_of_at_least(failed_here.total(), max(expected, stayed_here.total() * cluster))


def _rate(failures: int, stays: int, prior: float, weight: float) -> float:
    return (failures + prior * weight) / (stays + weight)

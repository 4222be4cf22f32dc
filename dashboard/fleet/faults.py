"""One job's failure, as far as it bears on other jobs."""

import re
from datetime import datetime

import msgspec

from dashboard.fleet.names import Origin
from dashboard.model.report import Verdict

_OWN_DOING = {
    "image-pull": re.compile(
        r"not found|manifest unknown|does not exist|unauthorized|denied|InvalidImageName|NeverPull"
    ),
    "container-start": re.compile(r"not found|no such file|permission denied|exec format", re.IGNORECASE),
    "volume": re.compile(r"not found"),
    "gpu-error": re.compile(r"no kernel image"),
}
_NODE_PRESSURE = re.compile(r"The node (was low on|had condition)")


class Fault(msgspec.Struct, frozen=True):
    job_uid: str
    origin: Origin
    cause: str
    node: str
    """Where it began. Empty unless the verdict points at exactly one node."""
    at: datetime


def node_of(verdict: Verdict) -> str:
    return verdict.culprit_nodes[0] if len(verdict.culprit_nodes) == 1 else ""


def clears_the_cluster(verdict: Verdict) -> bool:
    """Whether the evidence shows a mistake in the job, or a drain, under a cause that the cluster can have too."""
    said = "\n".join(item.quote or "" for item in verdict.evidence)
    if verdict.cause == "evicted":
        return not _NODE_PRESSURE.search(said)
    return verdict.cause in _OWN_DOING and bool(_OWN_DOING[verdict.cause].search(said))

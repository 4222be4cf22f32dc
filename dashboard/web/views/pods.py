"""A job's pods beside the true states of their ranks."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from dashboard.model.report import PodSummary, Rank, RankState, Report
from dashboard.web.views.rank_map import pods_by_name
from dashboard.web.wording import RANK_ORDER


@dataclass(slots=True)
class PodRow:
    pod: PodSummary
    ranks: list[Rank]
    culprit: bool

    @property
    def counts(self) -> Counter[RankState]:
        return Counter(rank.state for rank in self.ranks)

    def order(self) -> tuple[bool, bool, bool, int, int, str]:
        worst = min((RANK_ORDER.index(rank.state) for rank in self.ranks), default=len(RANK_ORDER))
        return not self.culprit, self.pod.role != "launcher", self.pod.deleted, worst, len(self.pod.name), self.pod.name


def list_pods(job: Report, sought: str) -> list[PodRow]:
    """Those whose name, node or status holds the sought text: culprits, then launchers, then the odd ones."""
    ranks: dict[str | None, list[Rank]] = defaultdict(list)
    for rank in job.ranks:
        ranks[rank.pod].append(rank)
    newest, culprits = pods_by_name(job.pods), set(job.verdict.culprit_pods if job.verdict else ())
    rows = [
        PodRow(pod, ranks[pod.name] if newest[pod.name] is pod else [], pod.name in culprits)
        for pod in job.pods
        if sought.lower() in f"{pod.name} {pod.node or ''} {pod.status}".lower()
    ]
    return sorted(rows, key=PodRow.order)

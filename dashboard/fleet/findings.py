"""What the fleet's history adds to one job's verdict. It names no other job and counts none."""

import json
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from dashboard.fleet.outages import SHARED_CAUSES, Outage
from dashboard.fleet.suspects import NODE_CAUSES
from dashboard.model.access import AnyReport
from dashboard.model.report import Verdict

_MOST_NAMED = 8
_AFFINITY = """affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchFields:"""
_NOT_ON = """
            - key: metadata.name
              operator: NotIn
              values: [{}]"""


class Findings(msgspec.Struct):
    suspects: set[str]
    outages: list[Outage]

    def added_to(self, report: AnyReport) -> AnyReport:
        if (verdict := report.verdict) is None:
            return report
        if nodes := sorted(self.suspects.intersection(verdict.culprit_nodes))[:_MOST_NAMED]:
            verdict = _on_suspect_nodes(verdict, nodes)
        if any(outage.cause == verdict.cause and report.uid in outage.job_uids for outage in self.outages):
            verdict = _in_an_outage(verdict)
        return replace(report, verdict=verdict)


def avoiding(nodes: Iterable[str]) -> str:
    """For a pod template's `spec`. It matches by name, since the hostname label may differ; that takes one value."""
    return _AFFINITY + "".join(_NOT_ON.format(json.dumps(node)) for node in nodes)


def _on_suspect_nodes(verdict: Verdict, nodes: list[str]) -> Verdict:
    names, them = ", ".join(nodes), "it" if len(nodes) == 1 else "them"
    subject = f"Node {names} is" if len(nodes) == 1 else f"Nodes {names} are"
    said = f"{subject} suspect: failures of different jobs keep beginning there"
    fix = (
        f"Tell the cluster's admin about {names}, and keep the job off {them} with this in the `spec` of each pod "
        f"template:\n```yaml\n{avoiding(nodes)}\n```"
    )
    if verdict.cause in NODE_CAUSES:
        summary, advice = f"{verdict.summary} {said}.", [fix, *verdict.advice]
    else:
        summary, advice = f"{verdict.summary} {said}, though of other kinds.", [*verdict.advice, fix]
    return replace(verdict, summary=summary, advice=advice, suspect_nodes=nodes)


def _in_an_outage(verdict: Verdict) -> Verdict:
    said = "Unrelated jobs failed alike at the same time, so the cluster is the likely cause."
    fix = f"Before you change the job, ask the cluster's admin about {SHARED_CAUSES[verdict.cause]}."
    return replace(verdict, summary=f"{verdict.summary} {said}", advice=[fix, *verdict.advice], cluster_wide=True)

"""Puts the rules' conclusion into a report."""

from collections import Counter
from typing import Literal

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import ended_by_log
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.placement import placement_of
from dashboard.diagnosis.context.wording import fill_all, general_advice, job_values
from dashboard.diagnosis.evidence import known
from dashboard.diagnosis.report.log_requests import log_requests
from dashboard.diagnosis.report.notes import notes
from dashboard.diagnosis.report.pods import summarise
from dashboard.diagnosis.report.probe_requests import probe_requests
from dashboard.diagnosis.report.ranks import history
from dashboard.diagnosis.report.remedies import remedies_for
from dashboard.diagnosis.rules.finding import Finding
from dashboard.diagnosis.selection.job import Conclusion, conclude
from dashboard.diagnosis.selection.retries import early_retries, launched
from dashboard.model.objects import UNKNOWN_POD
from dashboard.model.report import Attempt, Considered, Evaluation, JobState, PodSummary, Report, Verdict

_MOST_ADVICE = 4
_MOST_CONSIDERED = 12


def evaluate(ctx: JobContext, *, probing: bool) -> Evaluation:
    conclusion = conclude(ctx)
    finding, job, head = conclusion.verdict, ctx.job, ctx.facts.head
    runs = ctx.attempts
    shown = (ctx.attempt(finding.attempt) if finding else None) or ctx.newest
    histories = [history(ctx, run, conclusion.findings[run]) for run in runs] or [history(ctx, None, finding)]
    ranks = histories[runs.index(shown) if shown else 0].ranks()
    pods, early = _pods(ctx), early_retries(ctx, conclusion.findings, finding)
    cut_short = ctx.teardown_at is not None and conclusion.state not in ("failed", "succeeded")
    report = Report(
        namespace=ctx.namespace,
        name=ctx.name,
        uid=ctx.facts.uid,
        reported_state=job.reported_state,
        state=_state_after_deletion(conclusion) if cut_short else conclusion.state,
        last_state=conclusion.state if cut_short else None,
        verdict=_verdict(ctx, finding) if finding else None,
        notes=notes(ctx, conclusion, shown),
        kind=job.kind,
        api_version=job.api_version,
        labels=job.metadata.labels,
        created_at=job.metadata.creation_timestamp,
        ended_at=job.ended_at or (ctx.teardown_at if cut_short else None),
        deleted_at=head.deleted_at,
        rank_counts=dict(Counter(rank.state for rank in ranks)),
        attempt_count=runs[-1].number if runs else 0,
        gpus=sum(p.gpus for p in pods if p.node and not p.deleted and p.phase not in ("Succeeded", "Failed")),
        ranks=ranks,
        attempts=[_attempt(ctx, run, conclusion.findings[run], run in early) for run in runs],
        pods=pods,
        gaps=list(head.gaps),
        placement=placement_of(ctx, shown).basis,
        tag_flag=None if shown and shown.log and shown.log.tagged else ctx.launch.tag_flag,
        considered=_considered(conclusion),
    )
    logs, probes = log_requests(ctx, finding), probe_requests(ctx, finding) if probing else []
    closed = head.deleted_at is not None and all(pod.gone for pod in ctx.facts.pods.values())
    return Evaluation(report, histories, ctx.wake_at, logs, probes, closed)


def _state_after_deletion(conclusion: Conclusion) -> JobState:
    """Nobody will retry a deleted job. One that was fine has no outcome."""
    return "failed" if conclusion.verdict else "deleted"


def _pods(ctx: JobContext) -> list[PodSummary]:
    gpus: dict[int, float] = {}
    pods = []
    for pod in ctx.facts.pods.values():
        spec = pod.latest.spec
        if id(spec.containers) not in gpus or spec.resource_claims:
            gpus[id(spec.containers)] = spec.accelerators(pod.claimed)
        pods.append(summarise(pod, gpus[id(spec.containers)]))
    return sorted(pods, key=lambda pod: (pod.role, len(pod.name), pod.name if pod.role == "worker" else ""))


def _verdict(ctx: JobContext, finding: Finding) -> Verdict:
    # The general advice for these two is to look inside the pods, which the probe has then done.
    probed = any(item.kind == "metric" for item in finding.evidence) and finding.advice and finding.pods
    queues_deadline = finding.cause == "deadline-exceeded" and finding.rule in ("queue-refusal", "attempt-evicted")
    values = job_values(ctx, finding.pods)
    general = (
        []
        if (probed and finding.cause in ("killed", "hang")) or queues_deadline
        else fill_all(general_advice(ctx.has_launcher)[finding.cause], values)
    )
    run = ctx.attempt(finding.attempt)
    nodes = (pod.node for name in finding.pods if (pod := ctx.pod_on(name, run)))
    return Verdict(
        finding.cause,
        finding.confidence,
        finding.summary,
        finding.ranks,
        [pod for pod in finding.pods if not pod.endswith(UNKNOWN_POD)],
        finding.evidence,
        list(dict.fromkeys([*remedies_for(finding.evidence, values), *finding.advice, *general]))[:_MOST_ADVICE],
        culprit_nodes=sorted(set(nodes) - {""}),
        since=known(finding.since),
        attempt=finding.attempt,
        related_jobs=finding.related_jobs,
        docs=f"/docs/causes#{finding.cause}",
    )


def _considered(conclusion: Conclusion) -> list[Considered]:
    """Less those that name no cause, and so could only have been a last resort."""
    told = {conclusion.verdict.summary} if conclusion.verdict else set()
    considered = []
    for finding, reason in conclusion.losers:
        if finding.cause != "unknown" and finding.summary not in told:
            told.add(finding.summary)
            considered.append(
                Considered(finding.cause, finding.ranks, reason, finding.pods, finding.summary, finding.attempt)
            )
    return considered[:_MOST_CONSIDERED]


def _attempt(ctx: JobContext, run: AttemptFacts, finding: Finding | None, early: bool) -> Attempt:
    ended_at = run.ended_at or run.stopped_at
    verdict = _verdict(ctx, finding) if finding and not early else None
    state = _attempt_state(ctx, run, finding)
    streams = [member.stream for member in run.members]
    return Attempt(
        run.number, run.started_at, ended_at, verdict, run.pod.name, run.stream, state, run.exit_code, early, streams
    )


def _attempt_state(
    ctx: JobContext, run: AttemptFacts, finding: Finding | None
) -> Literal["starting", "running", "succeeded", "failed", "stopped", "unknown"]:
    if run.succeeded:
        return "succeeded"
    if run.failed or (finding and ended_by_log(ctx, run)):
        return "failed"
    if run.stopped_at:
        return "stopped"
    return "unknown" if run.phase is None else "running" if launched(ctx, run) else "starting"

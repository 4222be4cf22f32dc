"""What was measured inside a job's pods: the section of the job and rank pages, the probe button, and their API."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from dashboard.model.report import Report
from dashboard.model.samples import MetricSample, ProbeSample, RankProcess, Stack
from dashboard.web.access import may_exec
from dashboard.web.charts import Chart, draw_charts
from dashboard.web.context import Context, Ctx, NamedJob
from dashboard.web.filters import RankNumber
from dashboard.web.links import JobLinks, root_path
from dashboard.web.schema import answers, as_json

router = APIRouter(tags=["inside"])

_MOST_METRICS = 10_000
_MOST_PROBES = 1_000
_MOST_ROWS = 8
_MOST_STACKS = 6

PodName = Annotated[str | None, Query(max_length=253, description="Only this pod.")]
SampleLimit = Annotated[int, Query(ge=1, le=10_000, description="The most samples. The newest are given.")]


class Metrics(msgspec.Struct):
    metrics: list[MetricSample]


class Probes(msgspec.Struct):
    probes: list[ProbeSample]


class ProbeRequested(msgspec.Struct):
    pods: int
    """How many pods will be looked into. Their samples follow within seconds."""


@dataclass(frozen=True)
class Inside:
    charts: list[Chart]
    looks: list[ProbeSample]
    """The newest look into each pod that is shown."""
    processes: list[tuple[ProbeSample, RankProcess]]
    stacks: list[Stack]
    pods_left_out: int
    ranks_left_out: int
    may_probe: bool


async def _may_probe(ctx: Ctx, job: NamedJob) -> bool:
    """`NamedJob` has read the collector's status already."""
    return ctx.collector.probe and await may_exec(ctx.request, job.namespace)


MayProbe = Annotated[bool, Depends(_may_probe)]


def look_inside(ctx: Context, job: Report, may_probe: bool, rank: int | None = None, pod: str | None = None) -> Inside:
    """For the whole job, or for one rank and its pod."""
    if rank is not None and not pod:
        return Inside([], [], [], [], 0, 0, may_probe=False)
    objects, reads_logs = ctx.store.objects, ctx.store.jobs.reads_logs(ctx.viewer, job.uid)
    hosts = {pod} if pod else {one.name for one in job.pods if one.role == "worker"} | {one.pod for one in job.ranks}
    metrics = [one for one in objects.metrics(ctx.viewer, job.uid, pod, limit=_MOST_METRICS) if one.pod in hosts]
    probes = objects.probes(ctx.viewer, job.uid, pod, limit=_MOST_PROBES) if reads_logs else []
    culprits, culprit_pods = (job.verdict.culprit_ranks, job.verdict.culprit_pods) if job.verdict else ([], [])
    # A look that failed, as into a pod that was just deleted, does not hide the last one that worked.
    newest = {probe.pod: probe for probe in sorted(probes, key=lambda probe: not probe.problem)}
    looks = sorted(newest.values(), key=lambda look: (look.pod not in culprit_pods, len(look.pod), look.pod))
    processes = [(look, process) for look in looks for process in look.ranks if rank in (None, process.rank)]
    processes.sort(key=lambda pair: (pair[1].rank not in culprits, pair[1].rank))
    running = any(one.name in hosts and one.phase == "Running" and not one.deleted for one in job.pods)
    return Inside(
        charts=draw_charts(metrics, probes),
        looks=looks[:_MOST_ROWS],
        processes=processes[:_MOST_ROWS],
        stacks=[stack for stack in _grouped(looks) if rank is None or rank in stack.ranks][:_MOST_STACKS],
        pods_left_out=len(looks[_MOST_ROWS:]),
        ranks_left_out=len(processes[_MOST_ROWS:]),
        may_probe=may_probe and reads_logs and running,
    )


def _grouped(looks: list[ProbeSample]) -> list[Stack]:
    """Like stacks of all pods together, the rarest first."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for stack in (stack for look in looks for stack in look.stacks):
        alike[stack.frames] += stack.ranks
    return sorted((Stack(ranks, frames) for frames, ranks in alike.items()), key=lambda stack: len(stack.ranks))


def _request(ctx: Context, job: Report, allowed: bool, pod: str | None) -> int:
    if not ctx.collector.probe:
        raise HTTPException(409, "The probe is off. An admin turns it on with --probe.")
    if not allowed:
        raise HTTPException(403, f"Probing needs the right to create pods/exec in namespace {job.namespace}.")
    if not (pods := ctx.store.request_probe(ctx.viewer, job.uid, pod)):
        raise HTTPException(409, f"This job has no running worker{' of that name' if pod else ''} to look into.")
    return pods


@router.get("/api/v1/jobs/{namespace}/{name}/metrics", **answers(Metrics))
def list_metrics(ctx: Ctx, job: NamedJob, pod: PodName = None, limit: SampleLimit = 1000) -> Response:
    """CPU, memory and GPU use from metrics.k8s.io and Prometheus, oldest first."""
    return as_json(Metrics(ctx.store.objects.metrics(ctx.viewer, job.uid, pod, limit=limit)))


@router.get("/api/v1/jobs/{namespace}/{name}/probes", **answers(Probes))
def list_probes(ctx: Ctx, job: NamedJob, pod: PodName = None, limit: SampleLimit = 1000) -> Response:
    """What the probe saw inside the job's pods, oldest first. Needs the right to `pods/log`."""
    return as_json(Probes(ctx.store.objects.probes(ctx.viewer, job.uid, pod, limit=limit)))


_REQUEST_ANSWERS = answers(ProbeRequested)
_REQUEST_ANSWERS["responses"][409] = {"description": "The probe is off, or no such pod is running."}


@router.post("/api/v1/jobs/{namespace}/{name}/probes", **_REQUEST_ANSWERS)
def request_probe(ctx: Ctx, job: NamedJob, allowed: MayProbe, pod: PodName = None) -> Response:
    """Look inside the job's running workers now. Needs the rights to `pods/exec` and `pods/log`."""
    return as_json(ProbeRequested(_request(ctx, job, allowed, pod)))


@router.post("/jobs/{namespace}/{name}/probe", include_in_schema=False)
def press_button(ctx: Ctx, job: NamedJob, allowed: MayProbe, pod: PodName = None, rank: RankNumber = None) -> Response:
    _request(ctx, job, allowed, pod)
    links = JobLinks(root_path(ctx.request), job)
    return RedirectResponse((links.page() if rank is None else links.rank(rank)) + "#inside", 303)

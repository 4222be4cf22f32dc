"""Fills a job's own names and numbers into the sentences of signatures and of advice.toml."""

import functools
import re
import string
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.logs.catalogue import Topic
from dashboard.diagnosis.phrases import counted
from dashboard.kinds import kind_of
from dashboard.model.objects import UNKNOWN_POD
from dashboard.model.report import Cause
from dashboard.model.units import format_bytes, parse_quantity

_SAFE_NAME = re.compile(r"[\w./:@-]{1,253}")


@functools.cache
def general_advice(has_launcher: bool = True) -> dict[Cause, list[str]]:
    advice: dict[Any, Any] = tomllib.loads((Path(__file__).parents[1] / "advice.toml").read_text("utf-8"))
    without_launcher = advice.pop("no-launcher")
    return advice if has_launcher else advice | without_launcher


def _launch_tool(ctx: JobContext) -> str:
    """Whose flags advice may name. Where the command is out of sight, the log's messages tell."""
    if not ctx.has_launcher:
        return ""
    if ctx.launch.seen:
        return ctx.launch.tool
    hits = [hit for run in ctx.attempts[-2:] if run.log for hit in run.log.hits]
    tools: tuple[Topic, ...] = ("hydra", "openmpi")
    told = (tool for tool in tools if any(ctx.catalogue.shows(hit.signature, tool) for hit in hits))
    return next(told, ctx.launch.tool if ctx.job.manifest else "")


def job_values(ctx: JobContext, pods: Sequence[str] = ()) -> dict[str, str]:
    """About the first of these pods, else about the workers. What is not known is left out."""
    job, tool = ctx.job, _launch_tool(ctx)
    culprit = ctx.facts.newest.get(pods[0]) if pods else None
    pod = culprit or next(iter(ctx.workers), None)
    role: str = pod.role if pod else "worker"
    group = pod.pod.member.group if pod and pod.pod.member else ""
    part = group if role == "auxiliary" and group and _SAFE_NAME.fullmatch(group) else role
    replicas = job.launcher if role == "launcher" else next((g for g in job.groups if g.name == group), job.worker)
    main = pod.pod.spec.main if pod and pod.pod.spec.containers else replicas.spec.main if replicas else None
    path = replicas.path if replicas else ""
    if role == "auxiliary":
        part, path = "job's" if part == role else part, ""
    limit = str(main.resources.limits.get("memory", "")) if main else ""
    amount = parse_quantity(limit)
    names = {
        "job": ctx.name,
        "kind": kind_of(job).kubectl_name,
        "namespace": ctx.namespace or "NAMESPACE",
        "pod": pods[0] if pods else "",
        "worker": pod.name if pod else pods[0] if pods else f"{ctx.name}-worker-0",
        "node": culprit.node if culprit else "",
        "launcher": ctx.launcher.name
        if ctx.launcher
        else f"{ctx.name}-launcher"
        if ctx.has_launcher
        else pod.name
        if pod
        else "",
        "image": main.image if main else "",
        "memory_limit": limit if amount else "",
    }
    values = {
        # These go into commands that people paste into a shell.
        **{key: value for key, value in names.items() if _SAFE_NAME.fullmatch(value)},
        **{key: "POD" for key, value in names.items() if value.endswith(UNKNOWN_POD)},
        "container": f"`{path}.spec.containers[0]`" if path else f"the {part} container",
        "pod_spec": f"`{path}.spec`" if path else f"the {part} pod template",
        "resources": replicas.resources_path if replicas and replicas.resources_path else "resources",
        "more_memory": format_bytes(2 * amount) if amount else "",
        "slots": str(ctx.launch.slots or ""),
        "fewer_slots": f"only {counted(ctx.launch.slots, 'slot')}"
        if ctx.launch.short_of_slots
        else "fewer slots than that",
        "mpirun": "mpirun" if tool in ("openmpi", "horovodrun") else "",
        "slots_field": job.slots_path or "slotsPerWorker",
        "workers": str(job.worker.count if job.worker else len(ctx.workers) or ""),
        "gpus": f"{gpus:g}" if pod and (gpus := pod.pod.spec.gpus()) else "",
        "export": {"openmpi": "-x ", "hydra": "-genv "}.get(tool, ""),
    }
    return {key: value for key, value in values.items() if value or key == "export"}


@functools.lru_cache(maxsize=1024)
def _fields(template: str) -> tuple[str, ...]:
    return tuple(field for _, field, _, _ in string.Formatter().parse(template) if field)


def fill_all(templates: Iterable[str], values: Mapping[str, str]) -> list[str]:
    """Each sentence whose values are all known."""
    return [text.format_map(values) for text in templates if all(field in values for field in _fields(text))]


def fill(template: str, values: Mapping[str, str]) -> str:
    """A sentence that must be said, even if a value is missing. A closing `: {detail}` is then left out."""
    if (detail := re.search(r": \{(\w+)\}$", template)) and detail[1] not in values:
        template = template[: detail.start()]
    return template.format_map({field: values.get(field, "?") for field in _fields(template)})

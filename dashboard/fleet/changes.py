"""What differs between a job and an earlier run of it."""

import json
import shlex
from collections.abc import Iterator
from typing import Literal

import msgspec

from dashboard.model.job import Job, Replicas
from dashboard.model.objects import Container
from dashboard.model.report import Report
from dashboard.model.units import parse_quantity

Topic = Literal["image", "digest", "command", "environment", "resources", "workers", "slots", "nodes"]
_ORDER: tuple[Topic, ...] = ("image", "digest", "command", "environment", "resources", "workers", "slots", "nodes")
_Key = tuple[Topic, str, str]


class Change(msgspec.Struct):
    topic: Topic
    where: str
    """`launcher` or `worker`, with the container's name unless it is the main one. Empty for the whole job."""
    name: str
    """Which variable or resource."""
    before: str | None
    """Null where it was not set. For `nodes`: those that only the good run used."""
    after: str | None


def compare(good: tuple[Job, Report], bad: tuple[Job, Report]) -> list[Change]:
    """What was not seen of either run is no change, and neither is the job's own name within a value."""
    before, after = (
        (dict(_settings(job)) for job, _ in (good, bad)) if good[0].manifest and bad[0].manifest else ({}, {})
    )
    good_digests, bad_digests = _digests(good[1]), _digests(bad[1])
    for key in good_digests.keys() & bad_digests.keys():
        before[key], after[key] = good_digests[key], bad_digests[key]
    changes = [
        Change(*key, before.get(key), after.get(key))
        for key in before | after
        if not _same(key[0], before.get(key), after.get(key), good[1].name, bad[1].name)
    ]
    good_nodes, bad_nodes = ({pod.node for pod in report.pods if pod.node} for _, report in (good, bad))
    if good_nodes and bad_nodes and good_nodes != bad_nodes:
        culprits = bad[1].verdict.culprit_nodes if bad[1].verdict else []
        added = sorted(bad_nodes - good_nodes, key=lambda node: (node not in culprits, node))
        changes.append(
            Change("nodes", "", "", ", ".join(sorted(good_nodes - bad_nodes)) or None, ", ".join(added) or None)
        )
    return sorted(changes, key=lambda change: (_ORDER.index(change.topic), change.where, change.name))


def _same(topic: Topic, before: str | None, after: str | None, good_name: str, bad_name: str) -> bool:
    if before is None or after is None or before == after:
        return before == after
    if topic == "resources":
        return parse_quantity(before) is not None and parse_quantity(before) == parse_quantity(after)
    return topic in ("command", "environment") and before.replace(good_name, bad_name) == after


def _settings(job: Job) -> Iterator[tuple[_Key, str]]:
    yield ("workers", "", ""), str(job.worker.count if job.worker else 0)
    if job.slots is not None:
        yield ("slots", "", ""), str(job.slots)
    for role, replicas in (("launcher", job.launcher), ("worker", job.worker)):
        spec = (replicas or Replicas()).spec
        for container in (*spec.init_containers, *spec.containers):
            yield from _of_container(container, role if container is spec.main else f"{role}/{container.name}")


def _of_container(container: Container, where: str) -> Iterator[tuple[_Key, str]]:
    yield ("image", where, ""), container.image
    if words := (*container.command, *container.args):
        yield ("command", where, ""), shlex.join(words)
    for variable in container.env:
        value = json.dumps(variable.value_from, sort_keys=True) if variable.value_from else variable.value
        yield ("environment", where, variable.name), value
    for part, amounts in (("limits", container.resources.limits), ("requests", container.resources.requests)):
        for resource, amount in amounts.items():
            yield ("resources", where, f"{part}.{resource}"), str(amount)


def _digests(report: Report) -> dict[_Key, str]:
    """Pods of one role differ when a tag has moved and some nodes still have the old image."""
    found: dict[_Key, set[str]] = {}
    for pod in report.pods:
        if pod.image_id:
            found.setdefault(("digest", pod.role, ""), set()).add(pod.image_id.rpartition("@")[2])
    return {key: ", ".join(sorted(digests)) for key, digests in found.items()}

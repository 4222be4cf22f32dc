"""Reads metrics.k8s.io, which metrics-server provides: current CPU and memory, with no history."""

import time
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

import msgspec

from dashboard.model.objects import Meta, Quantities
from dashboard.model.units import parse_quantity
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.errors import ClusterError, Forbidden, NotFound
from dashboard.sources.metrics.usage import Target, Usage

_ABSENT_SECONDS = 600
"""How long to leave a namespace alone once the API is found missing or forbidden there."""


class _Container(msgspec.Struct):
    name: str
    usage: Quantities = {}


class _PodMetrics(msgspec.Struct):
    metadata: Meta
    containers: list[_Container] | None = None


class _List(msgspec.Struct):
    items: list[_PodMetrics] | None = None


class ResourceApi:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._absent_until: dict[str, float] = {}

    async def read(self, targets: Sequence[Target]) -> dict[Target, Usage]:
        """One request for each namespace. The API is optional, so a failure only leaves pods out."""
        now = time.monotonic()
        self._absent_until = {namespace: until for namespace, until in self._absent_until.items() if until > now}
        by_namespace: dict[str, dict[str, Target]] = defaultdict(dict)
        for target in targets:
            if target.namespace not in self._absent_until:
                by_namespace[target.namespace][target.pod] = target
        found: dict[Target, Usage] = {}
        for namespace, pods in by_namespace.items():
            path = f"/apis/metrics.k8s.io/v1beta1/namespaces/{quote(namespace, safe='')}/pods"
            try:
                answer = await self._client.get(path, _List, timeout=10)
            except (NotFound, Forbidden):
                self._absent_until[namespace] = now + _ABSENT_SECONDS
            except ClusterError:
                break
            else:
                found |= {pods[i.metadata.name]: _usage(i) for i in answer.items or () if i.metadata.name in pods}
        return found


def _usage(pod: _PodMetrics) -> Usage:
    usage = Usage()
    for container in pod.containers or ():
        for resource, values in (("cpu", usage.cpu_cores), ("memory", usage.memory_bytes)):
            if (amount := parse_quantity(container.usage.get(resource))) is not None and amount >= 0:
                values[container.name] = amount
    return usage

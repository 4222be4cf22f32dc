"""A real API server and etcd, filled with running jobs whose logs a stand-in kubelet serves."""

import asyncio
import contextlib
import resource
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import aiohttp

from benchmarks.figures import WrongResult
from benchmarks.rig.objects import CONTAINER, JobShape, Object, node
from benchmarks.rig.printing import Launcher
from tests.support.apiserver import ApiServer
from tests.support.cluster import Cluster
from tests.support.kubelet import Kubelet

NAMESPACES = [f"team-{number}" for number in range(10)]
_NODES = [f"gpu-{number}" for number in range(512)]
_ENDPOINTS_PER_SLICE = 100


def shapes(prefix: str, count: int, workers: int, slots: int = 8) -> list[JobShape]:
    return [JobShape(NAMESPACES[n % len(NAMESPACES)], f"{prefix}-{n}", workers, slots) for n in range(count)]


class Fleet:
    def __init__(self, cluster: Cluster, kubelet: Kubelet) -> None:
        self._cluster, self._kubelet = cluster, kubelet
        self.kubeconfig: Path = cluster.kubeconfig
        self._placed = 0
        cluster.install_crd()
        for name in NAMESPACES:
            cluster.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        stand_in = cluster.call("GET", f"/api/v1/nodes/{kubelet.node}")
        for name in _NODES:
            cluster.call("POST", "/api/v1/nodes", node(name, stand_in))

    def kubectl(self, *arguments: str) -> list[str]:
        return ["kubectl", f"--kubeconfig={self.kubeconfig}", *arguments]

    def touch(self, job: JobShape) -> None:
        """Change a pod. Under an old etcd, a watch of pods that names no version begins only once one has."""
        path = f"/api/v1/namespaces/{job.namespace}/pods/{job.launcher}"
        self._cluster.call("PATCH", path, {"metadata": {"annotations": {"touched": str(time.time())}}})

    def start(self, jobs: Sequence[JobShape]) -> list[Launcher]:
        """Make the jobs, all running and a few steps into their training."""
        launchers = [Launcher(job, self._kubelet.start_run(job.namespace, job.launcher, CONTAINER)) for job in jobs]
        asyncio.run(self._make_all(jobs))
        for launcher in launchers:
            launcher.train(20)
        return launchers

    async def _make_all(self, jobs: Sequence[JobShape]) -> None:
        connector = aiohttp.TCPConnector(ssl=self._cluster.tls, limit=8)
        headers = {"Authorization": f"Bearer {self._cluster.user['token']}"}
        async with aiohttp.ClientSession(self._cluster.server, connector=connector, headers=headers) as self._session:
            waiting = iter(jobs)

            async def make_some() -> None:
                for job in waiting:
                    await self._make_job(job)

            await asyncio.gather(*(make_some() for _ in range(4)))

    async def _make_job(self, shape: JobShape) -> None:
        job = await self._make(shape.mpijob())
        await self._make(shape.hostfile(job))
        service = await self._make(shape.like("Service", job) | {"status": None})
        workers = (shape.worker_pod(job, index, self._next_node()) for index in range(shape.workers))
        pods = await asyncio.gather(*map(self._make, workers))
        batch_job = await self._make(shape.batch_job(job))
        pods.append(await self._make(shape.launcher_pod(batch_job, self._next_node())))
        for first in range(0, len(pods), _ENDPOINTS_PER_SLICE):
            await self._make(shape.endpoint_slice(service, pods[first : first + _ENDPOINTS_PER_SLICE]))

    def _next_node(self) -> str:
        self._placed += 1
        return _NODES[self._placed % len(_NODES)]

    async def _make(self, body: Object) -> Object:
        """Create it, then write its status as its controller would."""
        version, meta = body["apiVersion"], body["metadata"]
        path = (
            f"/{'apis' if '/' in version else 'api'}/{version}/namespaces/{meta['namespace']}/{body['kind'].lower()}s"
        )
        status = body.pop("status", None)
        made = await self._send("POST", path, body)
        if status:
            status |= {key: made["status"][key] for key in made.get("status", {}).keys() & {"qosClass"}}
            await self._send("PUT", f"{path}/{meta['name']}/status", made | {"status": status})
        return made

    async def _send(self, method: str, path: str, body: Object) -> Object:
        async with self._session.request(method, path, json=body) as answer:
            if not answer.ok:
                raise WrongResult(f"{method} {path}: {await answer.text()}")
            made: Object = await answer.json()
            return made


@contextlib.contextmanager
def empty_fleet() -> Iterator[Fleet]:
    """Always on a server of its own, on loopback."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ApiServer() as server, Cluster(server.kubeconfig) as cluster, Kubelet(cluster) as kubelet:
        yield Fleet(cluster, kubelet)

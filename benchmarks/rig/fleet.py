"""A real API server and etcd, filled with running jobs whose logs a stand-in kubelet serves."""

import asyncio
import contextlib
import functools
import re
import resource
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path

import aiohttp

from benchmarks.figures import WrongResult, settle
from benchmarks.rig.etcd import Etcd, copies
from benchmarks.rig.objects import CONTAINER, TORCH_CONTAINER, JobShape, Object, node
from benchmarks.rig.printing import Launcher
from tests.support.apiserver import ApiServer
from tests.support.cluster import WATCHER_RULES, Cluster, rule
from tests.support.kubelet import Kubelet, RunLog
from tests.support.mpijobs import now

NAMESPACES = [f"team-{number}" for number in range(10)]
_NODES = [f"gpu-{number:03}" for number in range(512)]
_ENDPOINTS_PER_SLICE = 100
_REQUESTS = re.compile(r'^apiserver_flowcontrol_dispatched_requests_total{flow_schema="([\w-]+)".* (\S+)$', re.M)
_DISCOVERY = {
    "metadata": {"name": "discovery"},
    "spec": {
        "priorityLevelConfiguration": {"name": "workload-low"},
        "rules": [
            {
                "subjects": [{"kind": "Group", "group": {"name": "system:serviceaccounts"}}],
                "nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": ["/apis"]}],
            }
        ],
    },
}
"""A FlowSchema, which has the API server count those requests apart."""


def shapes(prefix: str, count: int, workers: int, slots: int = 8) -> list[JobShape]:
    return [JobShape(NAMESPACES[n % len(NAMESPACES)], f"{prefix}-{n:04}", workers, slots) for n in range(count)]


class Fleet:
    def __init__(self, cluster: Cluster, kubelet: Kubelet, etcd: Etcd) -> None:
        self._cluster, self._kubelet, self._etcd = cluster, kubelet, etcd
        self.admin_token: str = cluster.user["token"]
        self.kubeconfig: Path = cluster.kubeconfig
        self._placed = 0
        cluster.install_crd()
        cluster.call("POST", "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas", _DISCOVERY)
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

    @functools.cached_property
    def watcher_kubeconfig(self) -> Path:
        """Of a service account with the rights that watching needs."""
        return Path(self._cluster.account(NAMESPACES[0], WATCHER_RULES, cluster_wide=True).kubeconfig)

    def watcher_requests(self) -> Counter[str]:
        """So far, by the API server's own count: those for `discovery`, and `all`."""
        counts = {name: int(float(count)) for name, count in _REQUESTS.findall(self._cluster.http.get("/metrics").text)}
        return Counter(discovery=counts["discovery"], all=counts["discovery"] + counts["service-accounts"])

    def reader_token(self) -> str:
        """Of someone who may see jobs and logs in each team's namespace, and nothing cluster-wide."""
        account = self._cluster.account(NAMESPACES[0])
        for namespace in NAMESPACES:
            rules = [rule("kubeflow.org", "mpijobs", verbs=["get", "list"]), rule("", "pods/log", verbs=["get"])]
            account.grant(rules, namespace=namespace)
        return str(account.token)

    def start(self, jobs: Sequence[JobShape]) -> list[Launcher]:
        """Make jobs of one shape, all running and a few steps into their training."""
        first, *others = jobs
        placed = self._placed
        self._run(lambda: self._make_job(first))
        if others:
            nodes = [_NODES[number % len(_NODES)] for number in range(placed + 1, self._placed + 1)]
            self._copy(
                first,
                [
                    {first.name: job.name, first.namespace: job.namespace} | {name: self._next_node() for name in nodes}
                    for job in others
                ],
            )
        return self._print_afresh(jobs)

    def new_logs(self, launchers: Sequence[Launcher]) -> list[Launcher]:
        """The same jobs as they were at their start, for the next program to read."""
        for launcher in launchers:
            launcher.log.end()
        return self._print_afresh([launcher.job for launcher in launchers])

    def install_pytorch(self) -> None:
        self._cluster.install_crd("kubeflow.org", "PyTorchJob", ("v1",))

    def start_torch(self, shape: JobShape) -> list[RunLog]:
        """Gives each pod's log, in the order of their ranks."""
        pods = range(shape.workers)
        logs = [self._kubelet.start_run(shape.namespace, shape.torch_name(pod), TORCH_CONTAINER) for pod in pods]

        async def make() -> None:
            job = await self._make(shape.pytorchjob())
            await asyncio.gather(*(self._make(shape.torch_pod(job, pod, self._next_node())) for pod in pods))

        self._run(make)
        return logs

    def fail_torch(self, shape: JobShape, logs: Sequence[RunLog]) -> None:
        """Each pod's torchrun exits with 1."""

        async def fail(pod: int) -> None:
            path = f"/api/v1/namespaces/{shape.namespace}/pods/{shape.torch_name(pod)}/status"
            found = await self._send("GET", path, None)
            container = found["status"]["containerStatuses"][0]
            ended = {**container["state"]["running"], "exitCode": 1, "reason": "Error", "finishedAt": now()}
            container |= {"ready": False, "started": False, "state": {"terminated": ended}}
            logs[pod].end()
            await self._send("PUT", path, found)

        async def fail_all() -> None:
            await asyncio.gather(*map(fail, range(shape.workers)))

        self._run(fail_all)

    def crowd(self, objects: int) -> None:
        """Add pods, ConfigMaps and events in equal parts, in the jobs' own namespaces."""
        first, *others = (JobShape(NAMESPACES[n % len(NAMESPACES)], f"web-{n:06}", 0, 0) for n in range(objects // 3))

        async def make() -> None:
            await asyncio.gather(*map(self._make, first.unrelated(_NODES[0])))

        self._run(make)
        self._copy(
            first,
            [{first.name: one.name, first.namespace: one.namespace, _NODES[0]: self._next_node()} for one in others],
        )

    def _print_afresh(self, jobs: Sequence[JobShape]) -> list[Launcher]:
        launchers = [
            Launcher(job, self._kubelet.start_run(job.namespace, job.launcher, CONTAINER, first=True)) for job in jobs
        ]
        for launcher in launchers:
            launcher.train(20)
        return launchers

    def _copy(self, first: JobShape, renamings: Sequence[dict[str, str]]) -> None:
        entries = self._etcd.entries(first.namespace, first.name)
        self._etcd.put_all(copies(entries, renamings))
        # The API server's cache has caught up once it has the last of the pods.
        last_pod = [key for key, _ in copies(entries, renamings[-1:]) if key.startswith(b"/registry/pods/")][-1]
        *_, namespace, name = last_pod.decode().split("/")
        path = f"/api/v1/namespaces/{namespace}/pods/{name}?resourceVersion=0"
        settle("the copies are served", lambda: self._cluster.http.get(path).status_code, 200)

    def _run(self, making: Callable[[], Awaitable[None]]) -> None:
        async def in_session() -> None:
            connector = aiohttp.TCPConnector(ssl=self._cluster.tls, limit=8)
            headers = {"Authorization": f"Bearer {self.admin_token}"}
            async with aiohttp.ClientSession(self._cluster.server, connector=connector, headers=headers) as session:
                self._session = session
                await making()

        asyncio.run(in_session())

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

    async def _send(self, method: str, path: str, body: Object | None) -> Object:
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
        yield Fleet(cluster, kubelet, Etcd(server.etcd_url))

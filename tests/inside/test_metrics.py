"""The metrics source, against a real Prometheus that scrapes series shaped as cAdvisor's and DCGM's."""

import asyncio
import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import aiohttp
import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from ephemeral_port_reserve import reserve
from pydantic import ValidationError

from dashboard.model.observations import WatchHealth
from dashboard.model.report import Evaluation, PodSummary, Report
from dashboard.model.samples import MetricSample
from dashboard.settings.cluster import ClusterSettings
from dashboard.settings.inside import InsideSettings
from dashboard.sources.cluster.client import Client
from dashboard.sources.metrics.prometheus import Prometheus, _queries
from dashboard.sources.metrics.resource_api import ResourceApi
from dashboard.sources.metrics.source import MetricsSource
from dashboard.sources.metrics.usage import Target
from tests.support.cluster import Cluster, wait_for
from tests.support.loopback import client_for

UID, OLD_UID = "11111111-2222-3333-4444-555555555555", "99999999-2222-3333-4444-555555555555"
MIB = 2**20
FLEET = 450


def exposition():
    stamp = int(time.time() * 1000)

    def container(pod, name, memory, cores=0.0, uid=UID, namespace="ml", run=2, stamp=stamp):
        cgroup = f"/kubepods.slice/kubepods-pod{uid.replace('-', '_')}.slice/{name}-{run}"
        labels = f'namespace="{namespace}",pod="{pod}",container="{name}",id="{cgroup}"'
        yield f"container_memory_working_set_bytes{{{labels}}} {memory * MIB} {stamp}"
        yield f'container_cpu_usage_seconds_total{{{labels},cpu="total"}} {stamp / 1000 * cores} {stamp}'
        yield f"container_memory_rss{{{labels}}} {memory * MIB // 2} {stamp}"
        yield f"container_oom_events_total{{{labels}}} 1 {stamp}"

    yield from container("a.b-worker-0", "worker", 150, cores=2)
    yield from container("a.b-worker-0", "worker", 199, cores=8, run=3, stamp=stamp - 20_000)  # Before a restart.
    yield from container("a.b-worker-0", "istio-proxy", 400)
    yield from container("a.b-worker-0", "", 999)
    yield from container("a.b-worker-0", "worker", 888, uid=OLD_UID)
    yield from container("a.b-worker-0", "worker", 777, namespace="other")
    for index in range(FLEET):
        yield from container(f"big-worker-{index}", "worker", 1 + index)
    for gpu, percent in enumerate((100, 50)):
        for labels in (
            'namespace="ml",pod="a.b-worker-0"',
            'namespace="gpu-operator",pod="dcgm-x",exported_namespace="ml",exported_pod="a.b-worker-1"',
        ):
            yield f'DCGM_FI_DEV_GPU_UTIL{{gpu="{gpu}",{labels}}} {percent}'
            yield f'DCGM_FI_DEV_FB_USED{{gpu="{gpu}",{labels}}} 1000'
    yield 'DCGM_FI_DEV_GPU_UTIL{gpu="0",namespace="ml",pod="a.b-worker-2"} NaN'


class Exporter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write("".join(f"{line}\n" for line in exposition()).encode())

    def log_message(self, *_):
        pass


def has_rates(url):
    try:
        answer = httpx.get(f"{url}/api/v1/query?query=count(irate(container_cpu_usage_seconds_total[1m]))", timeout=30)
    except httpx.TransportError:
        return False
    return answer.is_success and answer.json()["data"]["result"]


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    address = f"127.0.0.1:{reserve()}"
    with ThreadingHTTPServer(("127.0.0.1", 0), Exporter) as exporter:
        threading.Thread(target=exporter.serve_forever, daemon=True).start()
        targets = [{"targets": [f"127.0.0.1:{exporter.server_port}"]}]
        scrape = {"job_name": "node", "scrape_interval": "2s", "static_configs": targets}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scrape]}))
        with subprocess.Popen(
            ["prometheus", f"--web.listen-address={address}"], cwd=folder, stderr=subprocess.DEVNULL
        ) as server:
            try:
                wait_for(lambda: has_rates(f"http://{address}"), 180)
                yield f"http://{address}"
            finally:
                server.kill()
                exporter.shutdown()


def evaluation(*pods):
    summaries = [
        PodSummary(name, UID, "worker", "n", "Running", "", True, 0, None, None, None, False, 0, "200Mi", "", "")
        for name in pods
    ]
    return Evaluation(Report(namespace="ml", name="j", uid="j", reported_state="", state="running", pods=summaries))


async def observe(client, count, *pods, **settings):
    source, seen = MetricsSource(client, InsideSettings(metrics_interval=1, **settings)), asyncio.Queue()
    source.steer(evaluation(*pods))
    running = asyncio.create_task(source.run(seen.put, [], lambda: None))
    try:
        return [await asyncio.wait_for(seen.get(), 120) for _ in range(count)]
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)


@pytest.mark.tool("prometheus")
async def test_a_workers_series_are_picked_from_among_sidecars_and_namesakes(prometheus):
    pods = [f"a.b-worker-{index}" for index in range(3)]
    unused = Client(ClusterSettings())
    first, second, again = await observe(unused, 3, *pods, prometheus_url=prometheus, metrics_api=False)
    assert (first.pod, first.memory_bytes, first.memory_limit_bytes) == (pods[0], 150 * MIB, 200 * MIB)
    assert (first.cpu_cores, first.oom_kills) == (pytest.approx(2, abs=0.01), 1)
    assert (first.gpu_percent, first.gpu_memory_bytes) == (75, 2000 * MIB)
    assert (second.pod, second.gpu_percent, second.memory_bytes) == (pods[1], 75, None)
    assert again.pod == pods[0], "a NaN is no sample"


@pytest.mark.tool("prometheus")
async def test_hundreds_of_pods_take_a_few_queries(prometheus):
    asked, trace = [], aiohttp.TraceConfig()

    async def count(*details):
        asked.append(details)

    trace.on_request_start.append(count)
    targets = [Target("ml", f"big-worker-{index}", UID, None) for index in range(FLEET)]
    async with aiohttp.ClientSession(trace_configs=[trace]) as session:
        found = await Prometheus(session, prometheus, None).read(targets)
    assert [found[target].memory_bytes["worker"] / MIB for target in targets] == list(range(1, FLEET + 1))
    assert len(asked) == 27


async def test_metrics_server_fills_in_while_prometheus_refuses_and_its_return_is_told(tmp_path):
    tokens = []

    async def query(request):
        tokens.append(request.headers["Authorization"])
        return web.json_response({"data": {"result": []}}, status=401 if len(tokens) == 1 else 200)

    async def pods(_):
        containers = [{"name": "worker", "usage": {"cpu": "1500000000n", "memory": "102400Ki"}}]
        return web.json_response({"items": [{"metadata": {"name": n}, "containers": containers} for n in ("x", "w")]})

    app = web.Application()
    app.router.add_post("/prefix/api/v1/query", query)
    app.router.add_get("/apis/metrics.k8s.io/v1beta1/namespaces/ml/pods", pods)
    (tmp_path / "token").write_text("abc\n")
    async with TestServer(app) as server, client_for(server.port, tmp_path) as client:
        url = f"http://127.0.0.1:{server.port}/prefix/"
        lost, sample, back = await observe(client, 3, "w", prometheus_url=url, prometheus_token_file=tmp_path / "token")
    assert (lost.lost, "HTTP 401" in lost.reason) == (True, True)
    assert sample == MetricSample(sample.at, "ml", "w", UID, 1.5, 100 * MIB, 200 * MIB)
    assert back == WatchHealth(back.at, "metrics", lost=False)
    assert set(tokens) == {"Bearer abc"}


@pytest.mark.cluster
async def test_a_cluster_without_metrics_server_gives_no_samples_and_no_error():
    with Cluster() as cluster:
        async with Client(ClusterSettings(kubeconfig=str(cluster.kubeconfig))) as client:
            assert await ResourceApi(client).read([Target(cluster.namespace(), "w", UID, None)]) == {}


@pytest.mark.parametrize("url", ["prometheus:9090", "ftp://host", "http://host:port", "http://host/graph?g0.expr=up"])
def test_a_url_that_cannot_work_is_refused_at_once(url):
    with pytest.raises(ValidationError, match="prometheus_url"):
        InsideSettings(prometheus_url=url)


def test_each_query_names_one_metric_as_managed_prometheus_demands():
    assert not any("__name__" in query for _, query in _queries([Target("ml", "a", UID, None)]))

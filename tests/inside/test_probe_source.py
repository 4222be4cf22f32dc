"""Exec and its bounds. A small server plays the faults that a real kubelet cannot be made to show."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from dashboard.model.report import Evaluation, Report
from dashboard.model.samples import ProbeWant
from dashboard.settings.cluster import ClusterSettings
from dashboard.sources.cluster.client import Client
from dashboard.sources.probe import look, source
from dashboard.sources.probe.queue import REST_SECONDS, LookQueue
from dashboard.sources.probe.script import COMMAND
from dashboard.sources.probe.source import ProbeSource, look_once
from tests.support.cluster import Cluster
from tests.support.loopback import client_for

START = b"\x01rankwatch-probe 1\nmemory kills 3\n"
NO_SHELL = b'\x03{"status":"Failure","message":"exec: \\"/bin/sh\\": stat /bin/sh: no such file or directory"}'


def want(pod, reason="early", urgent=False, namespace="ml"):
    return ProbeWant(namespace, pod, f"uid-{pod}", "worker", reason, urgent)


class Execs:
    """Answers according to the pod's name."""

    def __init__(self):
        self.asked = []
        self.release = asyncio.Event()

    async def answer(self, request):
        pod = request.match_info["pod"]
        self.asked.append((pod, request.query))
        if pod == "flaky" and len(self.asked) == 1:
            return web.Response(status=503)
        socket = web.WebSocketResponse(protocols=["v4.channel.k8s.io"])
        await socket.prepare(request)
        await socket.send_bytes(NO_SHELL if pod == "distroless" else START)
        if pod.startswith("stuck"):
            await self.release.wait()
        elif pod == "flood":
            for _ in range(200):
                await socket.send_bytes(b"\x01" + b"y\n" * 2**14)
        elif pod != "distroless":
            await socket.send_bytes(b"\x01clock 1.00\nclock 2.00\ncomplete\n")
        await socket.close()
        return socket


@pytest.fixture
async def served(tmp_path):
    execs, app = Execs(), web.Application()
    app.router.add_get("/api/v1/namespaces/ml/pods/{pod}/exec", execs.answer)
    async with TestServer(app) as server, client_for(server.port, tmp_path) as client:
        yield client, execs
        execs.release.set()


async def test_every_pod_gets_the_same_command_with_no_stdin_or_terminal(served):
    client, execs = served
    samples = await look_once(client, [want("a"), want("b", "$(reason)")])
    assert sorted((s.pod, s.problem, s.memory.oom_kills) for s in samples) == [("a", "", 3), ("b", "", 3)]
    for _, query in execs.asked:
        assert tuple(query.getall("command")) == COMMAND
        assert set(query) == {"command", "container", "stdout"}


@pytest.mark.parametrize(
    ("pod", "problem"), [("distroless", "its image has no /bin/sh"), ("flood", "it printed too much"), ("flaky", "")]
)
async def test_a_failed_look_says_why_and_a_passing_fault_is_retried(served, pod, problem):
    (sample,) = await look_once(served[0], [want(pod)])
    assert sample.problem == problem


async def test_a_look_that_never_ends_is_given_up_and_keeps_the_counter(served, monkeypatch):
    monkeypatch.setattr(look, "TIME_LIMIT", 4)
    (sample,) = await look_once(served[0], [want("stuck")])
    assert (sample.problem, sample.memory.oom_kills) == ("it gave no answer in 4 s", 3)


async def test_stuck_pods_fill_only_their_share_and_an_urgent_look_still_passes(served):
    client, execs = served
    probe, samples = ProbeSource(client), asyncio.Queue()
    running = asyncio.create_task(probe.run(samples.put, [], lambda: None))
    report = Report(namespace="ml", name="j", uid="j", reported_state="", state="running")
    routine = [want(f"stuck-{index}") for index in range(40)]
    share = source.AT_ONCE - source.KEPT_FOR_URGENT
    probe.steer(Evaluation(report, probes=routine))
    while len(execs.asked) < share:
        await asyncio.sleep(0.05)
    probe.steer(Evaluation(report, probes=[*routine, want("killed", urgent=True)]))
    assert (await samples.get()).pod == "killed"
    assert len(execs.asked) == share + 1
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)


@pytest.mark.cluster
async def test_an_account_without_the_right_is_told_which_one_it_needs():
    with Cluster() as cluster:
        namespace = cluster.namespace()
        account = cluster.account(namespace, [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}])
        async with Client(ClusterSettings(kubeconfig=str(account.kubeconfig))) as client:
            (sample,) = await look_once(client, [want("a", namespace=namespace)])
    assert f"pods/exec in namespace {namespace}" in sample.problem


def test_a_want_is_served_once_and_a_withdrawn_one_never():
    queue = LookQueue()
    queue.add([want("button")])
    queue.replace("job", [want("a"), want("b")])
    queue.replace("job", [want("b"), want("c", urgent=True)])
    assert [queue.take(0).pod for _ in range(3)] == ["c", "button", "b"]
    queue.replace("job", [want("b")])
    assert len(queue) == 0


def test_a_pod_rests_between_looks_unless_the_next_is_urgent():
    queue = LookQueue()
    queue.add([want("a", "first"), want("a", "second")])
    first = queue.take(0)
    assert queue.take(0) is None
    queue.finish(first, 1)
    assert queue.take(1) is None
    queue.add([want("a", "kill", urgent=True)])
    queue.finish(queue.take(1), 2)
    assert queue.take(2 + REST_SECONDS).reason == "second"

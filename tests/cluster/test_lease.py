import asyncio
import contextlib

import pytest

from dashboard.settings.cluster import ClusterSettings
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.lease import Lease
from tests.support.cluster import rule
from tests.support.faulty_proxy import FaultyProxy

pytestmark = pytest.mark.cluster
RULES = [rule("coordination.k8s.io", "leases", verbs=["create", "get", "update"])]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


class Election:
    def __init__(self, cluster, stack):
        self.account = cluster.account(cluster.namespace(), RULES)
        self.path = f"/apis/coordination.k8s.io/v1/namespaces/{self.account.namespace}/leases/collector"
        self.story, self.epochs, self._stack = [], [], stack

    async def join(self, name, kubeconfig=None, duration=600):
        async def work(epoch):
            self.story.append(f"{name} leads")
            self.epochs.append(epoch)
            try:
                await asyncio.Event().wait()
            finally:
                self.story.append(f"{name} stops")

        client = Client(ClusterSettings(kubeconfig=str(kubeconfig or self.account.kubeconfig)))
        await self._stack.enter_async_context(client)
        times = {"duration": duration, "renew_within": duration / 2, "retry": 0.1}
        lease = Lease(client, "collector", self.account.namespace, **times)
        task = asyncio.create_task(lease.lead(work))
        self._stack.push_async_callback(asyncio.wait, [task])
        self._stack.callback(task.cancel)
        return lease, task


@pytest.fixture
async def election(cluster):
    async with contextlib.AsyncExitStack() as stack:
        yield Election(cluster, stack)


async def test_one_leads_and_a_shutdown_hands_over_without_waiting_for_expiry(cluster, election):
    tasks = {name: (await election.join(name))[1] for name in "abc"}
    await until(lambda: election.story)
    renewals = set()
    await until(lambda: renewals.add(cluster.call("GET", election.path)["spec"]["renewTime"]) or len(renewals) > 3)
    (first,) = (entry[0] for entry in election.story)
    tasks[first].cancel()
    await until(lambda: len(election.story) == 3)
    assert election.story[1] == f"{first} stops"
    assert election.epochs[1] > election.epochs[0]


async def test_a_holder_that_is_cut_off_stops_before_another_takes_over(cluster, election):
    with FaultyProxy(cluster, election.account.token) as proxy:
        lease, _ = await election.join("a", proxy.kubeconfig, duration=5)
        await until(lambda: election.story)
        proxy.down = True
        await election.join("b")
        await until(lambda: "b leads" in election.story)
    assert election.story == ["a leads", "a stops", "b leads"]
    assert election.epochs[1] > election.epochs[0]
    assert "Cannot reach" in lease.problem


async def test_the_times_in_the_record_are_not_trusted(cluster, election):
    ahead = {"holderIdentity": "dead", "leaseDurationSeconds": 1, "renewTime": "2999-01-01T00:00:00.000000Z"}
    cluster.call("POST", election.path.rpartition("/")[0], {"metadata": {"name": "collector"}, "spec": ahead})
    await election.join("a")
    await until(lambda: election.story == ["a leads"])


async def test_the_epoch_rises_even_if_the_lease_is_deleted(cluster, election):
    await election.join("a")
    await until(lambda: election.story)
    created = cluster.call("GET", election.path)["metadata"]["creationTimestamp"]
    await until(lambda: cluster.call("GET", election.path)["spec"]["renewTime"][:19] > created[:19])
    cluster.delete(election.path)
    await until(lambda: len(election.epochs) == 2)
    assert election.story == ["a leads", "a stops", "a leads"]
    assert election.epochs[1] > election.epochs[0]


async def test_a_lack_of_rights_is_told_and_outlasted(election):
    election.account.revoke()
    lease, _ = await election.join("a")
    await until(lambda: "No permission" in lease.problem)
    election.account.grant(RULES)
    await until(lambda: election.story)
    assert lease.problem == ""


async def test_work_that_fails_frees_the_lease(cluster, election):
    async def work(_):
        raise RuntimeError("broken")

    async with Client(ClusterSettings(kubeconfig=str(election.account.kubeconfig))) as client:
        with pytest.raises(RuntimeError, match="broken"):
            await Lease(client, "collector").lead(work)
    assert not cluster.call("GET", election.path)["spec"]["holderIdentity"]

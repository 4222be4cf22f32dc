import asyncio

import pytest
from sqlalchemy import event, insert, select

from dashboard.model.access import UNRESTRICTED
from dashboard.model.objects import Container, Meta, Pod, PodSpec
from dashboard.model.observations import ObjectChanged, WatchHealth
from dashboard.model.report import PodSummary
from dashboard.store import changes
from dashboard.store.batch import JobChange
from dashboard.store.errors import Fenced, Unavailable
from dashboard.store.results import JobFilter, LogFilter
from dashboard.store.store import open_store
from dashboard.store.tables.collector import NamespaceRow
from tests.store.making import STRANGER, TENANT, Writer, at, report, verdict
from tests.support.postgres import empty_database


def stored(store):
    return sorted(job.uid for job in store.jobs.page(UNRESTRICTED, JobFilter()).jobs)


def test_an_earlier_collector_cannot_write(store, writer):
    Writer(store).reports(report("new"))
    with pytest.raises(Fenced):
        writer.reports(report("old"))
    assert stored(store) == ["new"]


def test_a_batch_whose_commit_was_not_heard_is_not_applied_twice(store, writer):
    batch = writer.batch({"a": JobChange(report=report(), observations=[(1, WatchHealth(at(0), "pods", True))])})
    assert writer.recorder.commit(batch) == writer.recorder.commit(batch) == []
    assert len(list(store.story(TENANT, "a"))) == 1


def test_facts_come_back_until_their_job_closes(writer):
    writer.commit(a=JobChange(facts={"head": b"1", "pod": b"2", "log": b"3"}), b=JobChange(facts={"head": b"4"}))
    writer.commit(a=JobChange(facts={"head": b"5", "pod": None}), b=JobChange(closed=True))
    assert list(writer.recorder.open_jobs()) == [("a", {"head": b"5", "log": b"3"})]


def test_one_job_that_cannot_be_stored_stops_no_other(store, writer):
    changes = {str(n): JobChange(report=report(str(n))) for n in range(6)}
    changes["3"].observations = [(1, WatchHealth(at(0), "pods", True))] * 2
    assert (writer.commit(**changes), stored(store)) == (["3"], ["0", "1", "2", "4", "5"])


def test_a_hook_that_fails_loses_only_its_own_rows(store):
    def hook(connection, change):
        connection.execute(insert(NamespaceRow).values(name=change.report.uid, uid=""))
        if change.report.uid == "b":
            connection.exec_driver_sql("INSERT INTO collector (id) VALUES (1)")

    Writer(store, hooks=[hook]).reports(*(report(uid, verdict=verdict()) for uid in "abc"))
    with store.database.reading() as connection:
        assert sorted(connection.scalars(select(NamespaceRow))) == ["a", "c"]
    assert stored(store) == ["a", "b", "c"]


def test_a_full_disk_loses_and_doubles_nothing(tmp_path):
    with open_store(f"sqlite:///{tmp_path}/small.db") as store:
        writer, pages = Writer(store), 100
        event.listen(store.database.engine, "checkout", lambda db, *_: db.execute(f"PRAGMA max_page_count = {pages}"))
        writer.reports(report())
        batch = writer.batch({"b": JobChange(report=report("b")), "a": writer.lines(["x" * 200] * 4000)})
        with pytest.raises(Unavailable, match="disk is full"):
            writer.recorder.commit(batch)
        assert stored(store) == ["a"]
        pages = 10_000
        writer.recorder.commit(batch)
        assert stored(store) == ["a", "b"]
        assert len(list(store.logs.download(TENANT, "a", LogFilter()))) == 4000


def test_status_shows_each_viewer_their_own_blind_spots(store, writer):
    assert not store.status(TENANT).alive
    assert not store.ready()
    sights = [WatchHealth(at(0), "*", True), WatchHealth(at(0), "events", True, "team", "Forbidden.")]
    writer.recorder.commit(writer.batch({}, sights=sights))
    assert not store.ready()
    writer.recorder.commit(writer.batch({}, sights=[WatchHealth(at(1), "*", False)]))
    assert (store.status(TENANT).blind, store.status(STRANGER).blind) == (sights[1:], [])
    assert store.status(TENANT).alive
    assert store.ready()


def test_a_probe_request_reaches_the_collector_once(store, writer):
    def summary(name, phase):
        return PodSummary(name, name, "worker", None, phase, phase, True, 0, None, None, None, False, 0, None, "", "")

    writer.reports(report(pods=[summary("w-0", "Running"), summary("w-1", "Pending")]))
    spec = PodSpec((Container("istio-proxy"), Container("main")))
    writer.observe(*(ObjectChanged(at(0), Pod(metadata=Meta(n, "team", n), spec=spec)) for n in ("w-0", "w-1")))
    assert [store.request_probe(TENANT, "a", pod) for pod in (None, "w-0", "w-1", "not-its-pod")] == [1, 1, 0, 0]
    assert [(want.pod, want.container) for want in writer.recorder.take_probe_requests()] == [("w-0", "main")]
    assert writer.recorder.take_probe_requests() == []


async def test_subscribers_hear_only_of_their_own_jobs(store, writer):
    writer.reports(report())
    with store.changes.subscribe(TENANT) as own, store.changes.subscribe(STRANGER) as other:
        writer.reports(report(state="failing"))
        writer.commit(a=writer.lines(["x"]))
        assert await own.next(60) == {"report": {"a"}, "logs": {"a"}}
        assert await other.next(0.01) == {}
        store.changes.end()
        assert await own.next(60) is None


async def test_a_subscriber_that_never_reads_stays_small():
    hub = changes.Changes()
    with hub.subscribe(UNRESTRICTED) as subscription:
        hub.publish([changes.Notice("report", str(n)) for n in range(10_000)])
        uids = (await subscription.next(60))["report"]
    assert len(uids) == changes.MOST_REMEMBERED + 1
    assert changes.ANY_JOB in uids


@pytest.mark.postgres
async def test_another_replica_hears_of_a_commit():
    with empty_database() as url, open_store(url) as collector, open_store(url) as replica:
        with replica.changes.subscribe(TENANT) as subscription:
            relay = asyncio.create_task(changes.relay(replica.database, replica.changes))
            assert (await subscription.next(60))["report"] == {changes.ANY_JOB}
            writer = Writer(collector)
            assert await subscription.next(60) == {"status": set()}
            writer.reports(report("a"), report("b", namespace="other"))
            assert await subscription.next(60) == {"report": {"a"}, "status": set()}
        relay.cancel()
        await asyncio.gather(relay, return_exceptions=True)

import asyncio

import pytest
from sqlalchemy import event, update

from dashboard.model.access import UNRESTRICTED as ALL
from dashboard.model.observations import WatchHealth
from dashboard.model.units import utcnow
from dashboard.monitor import buffer
from dashboard.monitor.monitor import Setup, collect
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.store.errors import Fenced
from dashboard.store.recorder import Recorder
from dashboard.store.results import JobFilter, LogFilter
from dashboard.store.store import open_store
from dashboard.store.tables.jobs import FactsRow
from tests.monitor.scripted import RunningJob, Scripted
from tests.support.stores import collecting, until
from tests.web.client import client_of


def setup(source, stall_after=900):
    return Setup([source], DiagnosisSettings(stall_after=stall_after))


def report(store, name):
    return store.jobs.report(ALL, "team", name)


def texts(store, name):
    return [line.text for line in store.logs.download(ALL, name, LogFilter())]


async def test_the_first_sync_judges_each_job_once_on_all_its_objects(store):
    source = Scripted(*RunningJob("a").started(), *RunningJob("b").started())
    async with collecting(store, setup(source)):
        seen = sorted((one.report.name, one.report.state, len(one.report.pods)) for one in source.evaluations)
        assert seen == [("a", "running", 3), ("b", "running", 3)]
        assert store.jobs.counts(ALL, JobFilter()) == {"running": 2}


async def test_a_fatal_line_is_committed_before_it_is_announced(store):
    job, calm = RunningJob("a"), RunningJob("calm")
    source = Scripted(*job.started(), *calm.started())
    async with collecting(store, setup(source)):
        with store.changes.subscribe(ALL, frozenset({"report"})) as changes:
            await source.send(job.crashes())
            assert await changes.next(60) == {"report": {"a"}}
        assert report(store, "a").verdict.culprit_ranks == [1]
        assert store.logs.first_telling(ALL, "a", LogFilter()).number == 2
        assert "failed" in [one.state for one in store.history.transitions(ALL, "a", rank=1).transitions]
        assert sum(one.report.name == "calm" for one in source.evaluations) == 1


async def test_silence_is_judged_with_no_new_observation(store):
    async with collecting(store, setup(Scripted(*RunningJob("a").started()), stall_after=1)):
        await until(lambda: report(store, "a").verdict)
        assert report(store, "a").verdict.cause == "hang"


async def test_a_restart_resumes_and_records_the_gap(store):
    job = RunningJob("a")
    first = Scripted(*job.started())
    async with collecting(store, setup(first)):
        await first.send(job.prints("just before the end"), WatchHealth(utcnow(), "events", True, reason="Forbidden."))
    second = Scripted(*job.objects(), job.prints("after the restart"))
    async with collecting(store, setup(second)):
        assert len(second.known) == 4
        assert texts(store, "a") == ["step 0 loss 1.0", "just before the end", "after the restart"]
        assert sorted((gap.what, gap.end is None) for gap in report(store, "a").gaps) == [
            ("*", False),
            ("events", False),
        ]
        assert len(store.objects.pod_history(ALL, "a", "a-worker-0")) == 1
        assert store.status(ALL).blind == []


async def test_after_a_restart_the_stored_jobs_are_served_and_marked_as_catching_up(store):
    job, listed = RunningJob("a"), asyncio.Event()

    class Slow(Scripted):
        async def run(self, emit, known, synced):
            await listed.wait()
            synced()

    async with collecting(store, setup(Scripted(*job.started()))):
        assert not store.status(ALL).catching_up
    task = asyncio.create_task(collect(store, Recorder(store, 1000), setup(Slow())))
    try:
        await until(lambda: store.status(ALL).catching_up)
        with client_of(store) as client:
            assert "Catching up" in client.get("/jobs/team/a").text
            listed.set()
            await until(lambda: store.status(ALL).synced)
            assert "Catching up" not in client.get("/jobs/team/a").text
    finally:
        task.cancel()
        await asyncio.wait([task])


@pytest.mark.parametrize("what", ["*", "pods"])
async def test_what_is_out_of_sight_after_restarts_has_been_so_since_it_was_last_seen(store, what):
    async with collecting(store, setup(Scripted(*RunningJob("a").started()))):
        pass
    last_seen = store.status(ALL).heartbeat
    for _ in range(2):
        source = Scripted(WatchHealth(utcnow(), what, True, reason="No answer."))
        async with collecting(store, setup(source)):
            gaps = [(gap.start, gap.end) for gap in source.evaluations[-1].report.gaps if gap.what == what]
            assert gaps == [(last_seen, None)]
            assert [sight.at for sight in store.status(ALL).blind] == [last_seen]


async def test_a_job_that_is_gone_leaves_memory_and_keeps_its_history(store):
    job = RunningJob("a")
    source = Scripted(*job.started(), job.crashes())
    async with collecting(store, setup(source)):
        await source.send(job.status("ended"), *job.objects(deleted=True))
        await until(lambda: source.evaluations[-1].closed)
    async with collecting(store, setup(later := Scripted())):
        assert (later.known, later.evaluations) == ([], [])
    assert report(store, "a").deleted_at
    assert report(store, "a").verdict.cause == "crash"


async def test_a_job_whose_evaluation_throws_says_so_and_stops_no_other(store):
    broken, jobs = {"new"}, [RunningJob(name) for name in ("a", "new", "known")]

    class Faulty(Scripted):
        def steer(self, evaluation):
            assert evaluation.report.name not in broken

    def marked():
        listed = store.jobs.page(ALL, JobFilter()).jobs
        return {job.name: job.state for job in listed if "evaluation-failed" in [note.id for note in job.notes]}

    source = Faulty(*(one for job in jobs for one in job.started()))
    async with collecting(store, setup(source)):
        assert (marked(), report(store, "a").state) == ({"new": "unknown"}, "running")
        broken.add("known")
        await source.send(jobs[2].status("interrupted"))
        await until(lambda: marked() == {"new": "unknown", "known": "unknown"})
        assert len(report(store, "known").pods) == 3
        broken.clear()
        await source.send(jobs[1].crashes(), jobs[2].status("following"))
        await until(lambda: not marked())
        assert (report(store, "new").state, report(store, "known").state) == ("failing", "running")


async def test_facts_that_cannot_be_read_back_start_afresh(store):
    job = RunningJob("a")
    async with collecting(store, setup(Scripted(*job.started()))):
        pass
    with store.database.writing() as connection:
        connection.execute(update(FactsRow).values(body=b"damaged"))
    async with collecting(store, setup(Scripted(*job.started(), job.crashes()))):
        assert report(store, "a").verdict.cause == "crash"
        assert len(texts(store, "a")) == 2


async def test_a_collector_that_was_replaced_stops(store):
    job = RunningJob("a")
    source = Scripted(*job.started())
    with pytest.raises(Fenced):
        async with collecting(store, setup(source)) as task:
            await store.write(Recorder(store, 1000).claim)
            await source.send(job.crashes())
            await task
    assert report(store, "a").verdict is None


async def test_a_flood_delays_no_verdict_and_hides_no_fatal_line(store):
    loud, quiet = RunningJob("loud"), RunningJob("quiet")
    source, chunk, printed = Scripted(*loud.started(), *quiet.started()), loud.prints(*["noise"] * 5000), 1

    async def flood():
        nonlocal printed
        while True:
            printed += 5000
            await source.send(chunk)

    async with collecting(store, setup(source)):
        flooding = asyncio.create_task(flood())
        await until(lambda: printed > 200_000)
        await source.send(quiet.crashes(), loud.crashes())
        await until(lambda: report(store, "quiet").verdict and report(store, "loud").verdict)
        flooding.cancel()
        await source.send(loud.prints("the last word"))
        await until(lambda: store.logs.lines(ALL, "loud", LogFilter(q="the last word")).lines)
    (stream,), fatal = store.logs.streams(ALL, "loud"), report(store, "loud").verdict.evidence[0]
    around = store.logs.around(ALL, "loud", fatal.stream, fatal.line, context=10).lines
    assert [line.number - fatal.line for line in around][:12] == list(range(-10, 2))
    assert "signal 11" in around[10].text
    assert (stream.total, stream.dropped) == (printed + 2, printed + 2 - len(texts(store, "loud")))
    assert stream.dropped > 100_000


async def test_on_a_full_disk_it_serves_says_so_and_recovers(tmp_path):
    job = RunningJob("a")
    source, pages, lines = Scripted(*job.started()), 100, [f"line {n}" for n in range(3 * buffer.CROWDED)]
    with open_store(f"sqlite:///{tmp_path}/small.db") as store:
        event.listen(store.database.engine, "checkout", lambda db, *_: db.execute(f"PRAGMA max_page_count = {pages}"))
        async with collecting(store, setup(source)):
            chunks = (job.prints(*lines[n : n + buffer.CROWDED]) for n in range(0, len(lines), buffer.CROWDED))
            sending = asyncio.create_task(source.send(*chunks))
            await until(lambda: "disk is full" in store.status(ALL).trouble)
            assert not sending.done()
            assert (report(store, "a").state, len(texts(store, "a"))) == ("running", 1)
            pages = 100_000
            await sending
            await until(lambda: report(store, "a").gaps and store.logs.streams(ALL, "a")[0].total > len(lines))
            assert texts(store, "a")[1:] == lines
            assert "could not write" in report(store, "a").gaps[0].reason
            assert not store.status(ALL).trouble

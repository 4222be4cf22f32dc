import random

from msgspec.structs import replace

from dashboard.model.access import UNRESTRICTED
from dashboard.model.observations import KernelLines
from dashboard.settings.store import StoreSettings
from dashboard.store.batch import JobChange
from dashboard.store.results import JobFilter, LogFilter
from dashboard.store.retention import Retention
from dashboard.store.tables import OF_A_JOB
from tests.store.making import LAUNCHER, TENANT, at, report, verdict

DAY = 86400


def add_job(writer, uid, day, *, closed=True, lines=3, details=1, summary=10):
    """Its text is random, so that PostgreSQL cannot compress it."""
    now, noise = at(day * DAY), random.Random(uid).randbytes
    stream = replace(LAUNCHER, pod_uid=uid)
    writer.commit(**{uid: writer.lines([noise(250).hex() for _ in range(lines)], stream, now=now)})
    writer.observe(*(KernelLines(now, "", (noise(5000).hex(),)) for _ in range(details)), uid=uid)
    found = verdict(advice=[noise(summary).hex()])
    ended = report(uid, "failed", verdict=found, deleted_at=now if closed else None, labels={"a": "b"})
    writer.commit(now, **{uid: JobChange(report=ended, closed=closed)})


def what_is_left(store):
    def parts(uid):
        details = any(isinstance(one, KernelLines) for one in store.story(TENANT, uid))
        return "verdict" + " details" * details + " logs" * bool(store.logs.lines(TENANT, uid, LogFilter()).lines)

    return {job.uid: parts(job.uid) for job in store.jobs.page(UNRESTRICTED, JobFilter()).jobs}


async def test_by_age(store, writer):
    add_job(writer, "ancient", 0, lines=6000)
    add_job(writer, "old", 50)
    add_job(writer, "recent", 95)
    add_job(writer, "alive", 0, closed=False)
    await Retention(store, StoreSettings()).sweep(at(100 * DAY))
    whole = "verdict details logs"
    assert what_is_left(store) == {"old": "verdict details", "recent": whole, "alive": whole}
    assert store.logs.streams(TENANT, "old")[0].dropped == 3
    with store.database.reading() as connection:
        assert not any(connection.execute(t.select().where(t.c.job_uid == "ancient")).all() for t in OF_A_JOB)


async def test_by_size_log_text_goes_first_and_verdicts_last(store, writer):
    for day, uid in enumerate(["first", "second"]):
        add_job(writer, uid, day, lines=4000, details=100, summary=150_000)
    add_job(writer, "alive", 2, closed=False)

    async def shrink_to(size):
        retention = Retention(store, StoreSettings(max_size=size))
        await retention.sweep(at(3 * DAY))
        assert retention.size() <= size
        left = what_is_left(store)
        return [left.get(uid) for uid in ("first", "second", "alive")]

    assert await shrink_to(7_500_000) == ["verdict details", "verdict details logs", "verdict details logs"]
    assert await shrink_to(3_700_000) == ["verdict", "verdict details", "verdict details"]
    assert await shrink_to(1_500_000) == [None, "verdict", "verdict details"]
    if file := store.database.file:
        store.database.close()
        assert file.stat().st_size <= 1_500_000

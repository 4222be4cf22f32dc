"""Pages and API answers from a server that has a long history and many readers."""

import asyncio
import tempfile
from collections.abc import Iterator, Sequence

from benchmarks.figures import Figure, Pair, check, p95
from benchmarks.rig.browsers import keep_open
from benchmarks.rig.fleet import shapes
from benchmarks.rig.history import write_history
from benchmarks.rig.printing import Launcher, printed, printing
from benchmarks.rig.processes import Server, serving
from benchmarks.rig.releases import THIS
from benchmarks.rig.run import Run
from tests.support.postgres import Postgres

_TARGET = "p95 150 ms"


def history(run: Run) -> Iterator[Figure]:
    fleet, stored = run.fleet, run.scaled(100_000)
    with tempfile.TemporaryDirectory(prefix="rankwatch-benchmark-") as folder:
        write_history(database := f"sqlite:///{folder}/history.db", stored)
        training = fleet.start(shapes("wide", 1, run.scaled(512))) + fleet.start(shapes("train", 20, 8))
        with serving(THIS, "--kubeconfig", fleet.kubeconfig, "--database", database) as server:
            server.await_lines(printed(training))
            yield from _lists(server, stored)
            yield _open_pages(server, training, seconds=30)
    yield from _signed_in(run, fleet.new_logs(training), stored)


def _signed_in(run: Run, training: Sequence[Launcher], stored: int) -> Iterator[Figure]:
    with Postgres() as database:
        flags = ["--kubeconfig", run.fleet.kubeconfig, "--database", database.url, "--auth", "token"]
        # The store learns the namespaces first. Jobs older than those would else be hidden, as an earlier owner's.
        with serving(THIS, *flags) as server:
            server.sign_in(run.fleet.admin_token)
            server.await_lines(printed(training))
            server.stop()
        write_history(database.url, stored)
        with serving(THIS, *flags) as server:
            server.sign_in(run.fleet.reader_token())
            yield _time(server, "That history on PostgreSQL, with sign-in: job list", "/", "wide-0")
            yield _time(server, "The same: its API", "/api/v1/jobs", "wide-0")
            yield _time(server, "The same: search for one old job", "/?q=past-2-worker", "/past-2?")
            yield _time(server, "The same: a job's page", training[-1].job.page, training[-1].job.name)


def _time(server: Server, work: str, path: str, must_show: str) -> Figure:
    answer = server.time_page(path, must_show)
    return Figure(work, Pair(str(answer)), _TARGET, answer.seconds < 0.15)


def _lists(server: Server, stored: int) -> Iterator[Figure]:
    check("jobs found by a name", len(server.json("/api/v1/jobs", q=f"past-{stored - 1}")["jobs"]), 1)
    yield _time(server, f"Job list over {stored:,} stored jobs", "/", "wide-0")
    yield _time(server, "Its API", "/api/v1/jobs", "wide-0")
    yield _time(server, "Filtered by namespace and state", "/?namespace=team-2&state=failed", "past-")
    yield _time(server, "Search for one old job", "/?q=past-2-worker", "/past-2?")
    yield _time(server, "Search for words in a third of them", "/?q=rank+killed", "past-")
    yield _time(server, "Search that finds nothing", "/?q=nowhere", "No job")


def _open_pages(server: Server, training: Sequence[Launcher], seconds: int) -> Figure:
    """One job is wide, and five watch it. Half-way through, some of the others crash, so that the list changes too."""
    wide, *small = training
    paths = [wide.job.page] * 5 + [one.job.page for one in small] + [f"{one.job.page}/logs" for one in small[:10]]
    paths += ["/"] * 15

    async def crash_some() -> None:
        await asyncio.sleep(seconds / 2)
        for launcher in small[-5:]:
            launcher.crash()
            await asyncio.sleep(seconds / 10)

    async def watch() -> list[float]:
        waits, _ = await asyncio.gather(keep_open(server.url, paths, seconds), crash_some())
        return waits

    with printing(training, 5, every=0.5):
        waits = asyncio.run(watch())
    measured = f"p95 {p95(waits) * 1000:.0f} ms over {len(waits):,} fetches in {seconds} s"
    return Figure(f"{len(paths)} open pages, on jobs that print", Pair(measured), _TARGET, p95(waits) < 0.15)

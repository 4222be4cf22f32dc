"""How soon a verdict follows a fatal line: alone, on PostgreSQL with sign-in, and beside floods."""

import contextlib
import functools
import secrets
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.figures import Figure, Pair, p95, settle
from benchmarks.rig.fleet import Fleet, shapes
from benchmarks.rig.printing import BUSY, Launcher, flooding, printed, printing
from benchmarks.rig.processes import Server, serving
from benchmarks.rig.releases import THIS, Release
from benchmarks.rig.run import Run
from benchmarks.rig.verdicts import check_deaths, time_verdict
from tests.support.browser import WIDE, chromium
from tests.support.postgres import Postgres


@dataclass(frozen=True)
class _Delays:
    api: list[float]
    page: list[float]

    def __str__(self) -> str:
        median = statistics.median(self.page)
        return f"p95 {p95(self.page):.2f} s, median {median:.2f}; in the API p95 {p95(self.api):.2f} s"


@dataclass(frozen=True)
class _Use:
    delays: _Delays
    pages: dict[str, float]


@functools.cache
def _jobs(fleet: Fleet, trials: int, pods: int) -> list[Launcher]:
    """A wide job, and those that are to crash."""
    return fleet.start(shapes("wide", 1, pods)) + fleet.start(shapes("victim", trials, 2))


def _fresh_jobs(run: Run) -> list[Launcher]:
    return run.fleet.new_logs(_jobs(run.fleet, run.scaled(20, 2), run.scaled(64)))


_ON_SQLITE: dict[Release, _Use] = {}


def _on_sqlite(run: Run, release: Release) -> _Use:
    if release not in _ON_SQLITE:
        jobs = _fresh_jobs(run)
        with serving(release, "--kubeconfig", run.fleet.kubeconfig) as server:
            server.await_lines(printed(jobs))
            _ON_SQLITE[release] = _use(run.fleet, server, jobs)
    return _ON_SQLITE[release]


def verdicts(run: Run) -> Iterator[Figure]:
    delays = run.each(lambda release: _on_sqlite(run, release).delays)
    yield Figure(
        "Fatal line to the open page",
        delays.told(str),
        "p95 0.25 s",
        p95(delays.now.page) <= 0.25,
        "`kubectl logs -f`: 0",
    )


def postgres(run: Run) -> Iterator[Figure]:
    """The replica that is asked is not the collector, and the reader has rights in the jobs' namespaces only."""
    plain, fleet, jobs = _on_sqlite(run, THIS), run.fleet, _fresh_jobs(run)
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(Postgres())
        flags = ["--kubeconfig", fleet.kubeconfig, "--database", database.url, "--auth", "token"]
        flags += ["--session-secret", secrets.token_hex(32)]
        collector = stack.enter_context(serving(THIS, *flags))
        collector.sign_in(fleet.admin_token)
        collector.await_lines(printed(jobs))
        replica = stack.enter_context(serving(THIS, *flags))
        replica.sign_in(fleet.reader_token())
        shared = _use(fleet, replica, jobs)
    ratio, target = p95(shared.delays.page) / p95(plain.delays.page), "1.5× SQLite with no sign-in"
    work = "On PostgreSQL, with sign-in and two replicas: fatal line to the open page"
    yield Figure(
        work,
        Pair(f"{shared.delays} ({ratio:.1f}×)"),
        target,
        ratio <= 1.5,
        f"SQLite: p95 {p95(plain.delays.page):.2f} s",
    )
    for page, wait in shared.pages.items():
        ratio = wait / plain.pages[page]
        yield Figure(
            f"The same: {page}",
            Pair(f"p95 {wait * 1000:.0f} ms ({ratio:.1f}×)"),
            target,
            ratio <= 1.5,
            f"SQLite: {plain.pages[page] * 1000:.0f} ms",
        )


@dataclass(frozen=True)
class _Flooded:
    beside_busy: _Delays
    beside_flood: _Delays
    own_log: str


def flood(run: Run) -> Iterator[Figure]:
    loud = run.fleet.start(shapes("flood", 1, 2)) + run.fleet.start(shapes("busy", run.scaled(200), 2))
    floods = run.each(lambda release: _flooded(run, release, run.fleet.new_logs(loud)))
    yield Figure(
        f"Fatal line to the open page, beside {len(loud) - 1} busy launchers",
        floods.told(lambda one: str(one.beside_busy)),
        "p95 1 s",
        p95(floods.now.beside_busy.page) < 1,
    )
    yield Figure(
        "The same, beside one job that prints as fast as it is read",
        floods.told(lambda one: str(one.beside_flood)),
        "p95 1 s",
        p95(floods.now.beside_flood.page) < 1,
    )
    yield Figure("That job's own log", floods.told(lambda one: one.own_log))


def _flooded(run: Run, release: Release, loud: Sequence[Launcher]) -> _Flooded:
    fleet, (wide, *victims), (flooder, *busy) = run.fleet, _fresh_jobs(run), loud
    everyone, half = [wide, *victims, *loud], len(victims) // 2
    with serving(release, "--kubeconfig", fleet.kubeconfig) as server:
        server.await_lines(printed(everyone))
        with printing(busy, *BUSY):
            beside_busy = _crash_each(fleet, server, victims[:half])
        began = time.monotonic()
        with flooding(flooder, lambda: printed(everyone) - server.metric("rankwatch_log_lines_total")):
            beside_flood = _crash_each(fleet, server, victims[half:])
            flooder.crash()
        server.await_lines(printed(everyone))
        rate = flooder.printed / (time.monotonic() - began)
        check_deaths(server, [flooder])
        dropped = flooder.printed - _count_kept(server, flooder)
        settle(
            "the page counts the lines not kept",
            lambda: f"{dropped:,} not kept" in server.http.get(f"{flooder.job.page}/logs").text,
            True,
        )
        peak = server.process.peak_megabytes
    own_log = f"{rate:,.0f} lines/s read; {dropped:,} of {flooder.printed:,} not kept; peak {peak:.0f} MB"
    return _Flooded(beside_busy, beside_flood, own_log)


def _use(fleet: Fleet, server: Server, jobs: Sequence[Launcher]) -> _Use:
    wide, *victims = jobs
    wide.train(wide.job.ranks * 4)
    delays, name = _crash_each(fleet, server, victims), wide.job.name
    paths = {"job list": "/", f"job page, {wide.job.ranks} ranks": wide.job.page, "its logs": f"{wide.job.page}/logs"}
    return _Use(delays, {page: server.time_page(path, name).seconds for page, path in paths.items()})


def _crash_each(fleet: Fleet, server: Server, victims: Sequence[Launcher]) -> _Delays:
    delays = []
    with chromium() as browser:
        page = browser.new_page(viewport=WIDE, extra_http_headers=server.credentials)
        for victim in victims:
            with printing([victim], *BUSY):
                delays.append(time_verdict(fleet, server, page, victim))
    return _Delays([delay.api for delay in delays], [delay.page for delay in delays])


def _count_kept(server: Server, launcher: Launcher) -> int:
    kept, cursor = 0, ""
    while cursor is not None:
        page = server.json(f"{launcher.job.report}/logs", limit=5000, cursor=cursor)
        kept, cursor = kept + len(page["lines"]), page["next"]
    return kept

"""Following logs: how soon a verdict comes, what many busy launchers cost, and what one flood does to the others."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import Figure, check, p95, scaled, settle
from benchmarks.rig.fleet import Fleet, empty_fleet, shapes
from benchmarks.rig.output import DEATH
from benchmarks.rig.printing import Launcher, flooding, printed, printing
from benchmarks.rig.processes import Process, Server, running, serving
from benchmarks.rig.verdicts import await_verdict, time_verdict
from tests.support.browser import WIDE, chromium

_LINES, _EVERY = 25, 0.1
"""250 lines a second from each launcher."""


@dataclass(frozen=True)
class _Load:
    lines_per_second: float
    cores: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cores:.2f} core, {self.megabytes:.0f} MB at {self.lines_per_second:,.0f} lines/s"


def measure(scale: float) -> Iterator[Figure]:
    count, trials, seconds = scaled(200, scale), scaled(20, scale, 2), scaled(20, scale, 4)
    with empty_fleet() as fleet:
        busy, (flooder,) = fleet.start(shapes("busy", count, 2)), fleet.start(shapes("flood", 1, 2))
        victims = [fleet.start(shapes(f"victim-{turn}", trials, 2)) for turn in "abc"]
        with serving(fleet.kubeconfig) as server:
            bench = _Bench(fleet, server, [*busy, flooder, *(victim for group in victims for victim in group)])
            bench.await_all_lines()
            yield bench.verdicts("Fatal line to verdict", victims[0])
            with printing(busy, _LINES, _EVERY):
                began = time.monotonic()
                ours = _load_on(server.process, busy, seconds)
                under_load = bench.verdicts(f"The same, beside {count} busy launchers", victims[1])
                later, lasted = server.process.megabytes, time.monotonic() - began - seconds
                for launcher in busy:
                    launcher.crash()
            bench.check_deaths(busy)
            yield under_load
            yield from bench.flood(flooder, victims[2])
        theirs = _stern(fleet, busy, seconds)
    yield Figure(f"{count} launchers", str(ours), "under one core", ours.cores < 1, f"stern: {theirs}")
    growth = later / ours.megabytes - 1
    yield Figure(f"Its memory {lasted:.0f} s later", f"{later:.0f} MB ({growth:+.0%})", "flat (10%)", growth < 0.1)


@dataclass(frozen=True)
class _Bench:
    fleet: Fleet
    server: Server
    launchers: Sequence[Launcher]

    def await_all_lines(self) -> None:
        self.server.await_lines(printed(self.launchers))

    def verdicts(self, work: str, victims: Sequence[Launcher]) -> Figure:
        delays = []
        with chromium() as browser:
            page = browser.new_page(viewport=WIDE)
            for victim in victims:
                with printing([victim], _LINES, _EVERY):
                    delays.append(time_verdict(self.fleet, self.server, page, victim))
        api, shown = [delay.api for delay in delays], [delay.page for delay in delays]
        measured = (
            f"p95 {p95(api):.2f} s in the API, {p95(shown):.2f} s on the page (median {statistics.median(shown):.2f})"
        )
        return Figure(work, measured, "p95 under 1 s", max(p95(api), p95(shown)) < 1, "`kubectl logs -f`: 0")

    def check_deaths(self, launchers: Sequence[Launcher]) -> None:
        """Every line was read once, and each fatal one was kept and understood."""
        self.await_all_lines()
        for launcher in launchers:
            await_verdict(self.server, launcher)
            kept = self.server.json(f"{launcher.job.report}/logs", q=DEATH)["lines"]
            check(f"fatal line of {launcher.job.name}", [line["number"] for line in kept], [launcher.printed - 1])

    def flood(self, flooder: Launcher, victims: Sequence[Launcher]) -> Iterator[Figure]:
        server, began = self.server, time.monotonic()
        with flooding(flooder, lambda: printed(self.launchers) - server.metric("rankwatch_log_lines_total")):
            beside = self.verdicts("The same, beside one job that prints as fast as it is read", victims)
            flooder.crash()
        self.await_all_lines()
        rate = flooder.printed / (time.monotonic() - began)
        self.check_deaths([flooder])
        yield beside
        dropped = flooder.printed - _count_kept(server, flooder)
        shown = f"{dropped:,} not kept" in server.http.get(f"{flooder.job.page}/logs").text
        measured = f"{rate:,.0f} lines/s read; {dropped:,} of {flooder.printed:,} not kept"
        measured += f"; peak {server.process.peak_megabytes:.0f} MB"
        yield Figure("That job's own log", measured, "the page shows that count", shown)


def _count_kept(server: Server, launcher: Launcher) -> int:
    kept, cursor = 0, ""
    while cursor is not None:
        page = server.json(f"{launcher.job.report}/logs", limit=5000, cursor=cursor)
        kept, cursor = kept + len(page["lines"]), page["next"]
    return kept


def _load_on(reader: Process, launchers: Sequence[Launcher], seconds: int) -> _Load:
    before, began = printed(launchers), time.monotonic()
    cores = reader.cores_over(seconds)
    return _Load((printed(launchers) - before) / (time.monotonic() - began), cores, reader.megabytes)


def _stern(fleet: Fleet, crashed: Sequence[Launcher], seconds: int) -> _Load:
    """On the same streams, printing to a file."""
    launchers = [Launcher(launcher.job, launcher.log) for launcher in crashed]
    flags = ["--all-namespaces", "--timestamps", "--tail=1", "--qps=-1", "--only-log-lines", "--color=never"]
    command = ["stern", f"--kubeconfig={fleet.kubeconfig}", f"--max-log-requests={len(launchers)}", *flags]
    with tempfile.NamedTemporaryFile() as output, running([*command, r"^busy-\d+-launcher"], output.file) as stern:

        def lines_out() -> int:
            fleet.touch(launchers[0].job)
            return Path(output.name).read_bytes().count(b"\n")

        settle("streams that stern follows", lines_out, len(launchers))
        with printing(launchers, _LINES, _EVERY):
            load = _load_on(stern, launchers, seconds)
        settle("lines that stern printed", lines_out, len(launchers) + printed(launchers))
        return load

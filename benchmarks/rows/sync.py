"""The first sync of a large fleet, the cost of watching it while little happens, and a restart."""

import functools
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import Cost, Figure, check, settle
from benchmarks.rig.fleet import Fleet, shapes
from benchmarks.rig.printing import Launcher, printed, printing
from benchmarks.rig.processes import Server, median, run_command, serving, starting
from benchmarks.rig.releases import Release
from benchmarks.rig.run import Run

_PODS_PER_JOB = 20
_REQUESTS_PER_DISCOVERY = 3
"""In this cluster: the list of API groups, and the two groups that may lack a kind."""
_WARM_UP = 20
"""Seconds. Once all logs are followed, each job's last good run is still to be looked up."""


@dataclass(frozen=True)
class _Term:
    """What one release showed, from its first start to its restart."""

    first_sync: Cost
    following_megabytes: float
    quiet_cores: float
    requests: Counter[str]
    first_page: float
    slowest_page: float
    marked: bool

    @property
    def restart(self) -> str:
        return f"{self.first_page:.1f} s, {'not ' * (not self.marked)}marked; then {self.slowest_page:.1f} s at worst"


@functools.cache
def _launchers(fleet: Fleet, jobs: int) -> list[Launcher]:
    return fleet.start(shapes("train", jobs, _PODS_PER_JOB - 1))


def sync(run: Run) -> Iterator[Figure]:
    launchers, seconds = _launchers(run.fleet, run.scaled(1000, 10)), run.scaled(60, 10)
    jobs, pods = len(launchers), len(launchers) * _PODS_PER_JOB
    bare = median([_list_pods(run.fleet, pods) for _ in range(run.rounds)]).seconds
    terms = run.each(lambda release: _term(run, release, launchers, seconds))
    now = terms.now
    yield Figure(
        f"First sync of {jobs:,} jobs and {pods:,} pods, launch to ready",
        terms.told(lambda term: f"{term.first_sync.seconds:.1f} s ({term.first_sync.seconds / bare:.1f}×)"),
        "2× the download",
        now.first_sync.seconds <= 2 * bare,
        f"`kubectl get --raw /api/v1/pods`: {bare:.1f} s",
    )
    yield Figure(
        "Its peak memory, with the logs followed",
        terms.told(lambda term: f"{term.following_megabytes:.0f} MB"),
        "under 300 MB",
        now.following_megabytes < 300,
    )
    yield Figure(
        "The same after a restart: launch to the job list",
        terms.told(lambda term: term.restart),
        "3 s, marked as catching up",
        max(now.first_page, now.slowest_page) <= 3 and now.marked,
    )
    yield Figure(
        f"{jobs:,} healthy jobs, a line each every 30 s",
        terms.told(lambda term: f"{term.quiet_cores:.1%} of a core"),
        "2%",
        now.quiet_cores <= 0.02,
    )
    yield Figure(
        f"Requests to the API server in those {seconds} s",
        terms.told(lambda term: f"{term.requests['all']}, {term.requests['discovery']} for discovery"),
        "no polling of discovery every 2 s",
        now.requests["discovery"] <= 2 * _REQUESTS_PER_DISCOVERY,
    )


def crowded(run: Run) -> Iterator[Figure]:
    launchers, others = _launchers(run.fleet, run.scaled(1000, 10)), run.scaled(100_000, 30)
    first_sync = functools.partial(_median_first_sync, run, launchers)
    alone = run.each(lambda release: _FIRST_SYNCS.get(release) or first_sync(release))
    run.fleet.crowd(others)
    both = alone.with_other(run.each(first_sync))

    def ratios(costs: tuple[Cost, Cost]) -> tuple[float, float]:
        return costs[1].seconds / costs[0].seconds, costs[1].megabytes / costs[0].megabytes

    yield Figure(
        f"First sync beside {others:,} unrelated pods, ConfigMaps and events",
        both.told(lambda costs: "{}: {:.2f}× the time, {:.2f}× the memory".format(costs[1], *ratios(costs))),
        "at most 1.5× those without",
        max(ratios(both.now)) <= 1.5,
    )


_FIRST_SYNCS: dict[Release, Cost] = {}
"""Of the fleet alone, if the row before has measured them."""


def _list_pods(fleet: Fleet, pods: int) -> Cost:
    cost, output = run_command(fleet.kubectl("get", "--raw", "/api/v1/pods"))
    check("pods that kubectl listed", output.count(b'"containerStatuses"'), pods)
    return cost


def _cost_of_sync(server: Server, launchers: Sequence[Launcher]) -> Cost:
    cost = Cost(time.monotonic() - server.launched, server.process.peak_megabytes)
    check("jobs known when ready", server.metric("rankwatch_jobs{"), len(launchers))
    check("pods of the last job", len(server.json(launchers[-1].job.report)["pods"]), _PODS_PER_JOB)
    return cost


def _first_sync(fleet: Fleet, launchers: Sequence[Launcher], release: Release) -> Cost:
    with serving(release, "--kubeconfig", fleet.watcher_kubeconfig) as server:
        return _cost_of_sync(server, launchers)


def _median_first_sync(run: Run, launchers: Sequence[Launcher], release: Release) -> Cost:
    return median([_first_sync(run.fleet, launchers, release) for _ in range(run.rounds)])


def _await_healthy(server: Server, launchers: Sequence[Launcher]) -> None:
    server.await_lines(printed(launchers))
    settle("healthy jobs", lambda: server.metric('rankwatch_jobs{cause="none",state="running"}'), len(launchers))


def _term(run: Run, release: Release, launchers: Sequence[Launcher], seconds: int) -> _Term:
    fleet = run.fleet
    syncs = [_first_sync(fleet, launchers, release) for _ in range(run.rounds - 1)]
    with tempfile.TemporaryDirectory(prefix="rankwatch-benchmark-") as folder:
        flags = ("--kubeconfig", fleet.watcher_kubeconfig, "--database", Path(folder, "history.db"))
        with serving(release, *flags) as server:
            _FIRST_SYNCS[release] = median([*syncs, _cost_of_sync(server, launchers)])
            _await_healthy(server, launchers)
            with printing(launchers, 1, every=30):
                time.sleep(_WARM_UP)
                asked = fleet.watcher_requests()
                cores = server.process.cores_over(seconds)
                requests = fleet.watcher_requests() - asked
            _await_healthy(server, launchers)
            peak = server.process.peak_megabytes
            server.stop()
        with starting(release, *flags) as server:
            return _Term(_FIRST_SYNCS[release], peak, cores, requests, *_catching_up(server))


def _catching_up(server: Server) -> tuple[float, float, bool]:
    """The time to the first page, the slowest page until it is ready, and whether the first said that it is not."""
    settle("the port is open", server.is_listening, True, every=0.02)
    page = server.http.get("/").text
    first, slowest = time.monotonic() - server.launched, 0.0
    check("the list shows stored jobs", "train-0" in page, True)
    while not server.is_ready():
        began = time.monotonic()
        server.http.get("/").raise_for_status()
        slowest = max(slowest, time.monotonic() - began)
        time.sleep(0.5)
    return first, slowest, "Catching up" in page

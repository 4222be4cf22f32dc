"""The first sync of a large fleet, and the cost of watching it while nothing happens."""

import time
from collections.abc import Iterator, Sequence

from benchmarks.figures import Cost, Figure, check, scaled, settle, tenfold
from benchmarks.rig.fleet import Fleet, empty_fleet, shapes
from benchmarks.rig.printing import Launcher, printed, printing
from benchmarks.rig.processes import Server, median, run, serving

_PODS_PER_JOB = 20
_ROUNDS = 3


def measure(scale: float) -> Iterator[Figure]:
    jobs = shapes("train", scaled(1000, scale, 10), _PODS_PER_JOB - 1)
    pods = len(jobs) * _PODS_PER_JOB
    with empty_fleet() as fleet:
        launchers = fleet.start(jobs[: len(jobs) // 10])
        tenth = median([_first_sync(fleet, launchers) for _ in range(_ROUNDS)])
        launchers += fleet.start(jobs[len(launchers) :])
        rounds = [
            (_list_pods(fleet.kubectl("get", "--raw", "/api/v1/pods"), pods), _first_sync(fleet, launchers))
            for _ in range(_ROUNDS)
        ]
        bare, whole = (median(costs) for costs in zip(*rounds, strict=True))
        full = _list_pods(fleet.kubectl("get", "pods", "-A", "-o", "json"), pods)
        ratio = whole.seconds / bare.seconds
        yield Figure(
            f"First sync of {len(jobs):,} jobs and {pods:,} pods, launch to ready",
            f"{whole.seconds:.2f} s ({ratio:.1f}×)",
            "within 3× the download",
            ratio <= 3,
            f"`kubectl get --raw /api/v1/pods`: {bare.seconds:.2f} s",
        )
        yield Figure(
            "Its peak memory",
            f"{whole.megabytes:.0f} MB",
            "under 300 MB",
            whole.megabytes < 300,
            f"`kubectl get pods -A -o json`: {full}",
        )
        yield tenfold("jobs", tenth, whole)
        yield from _idle(fleet, launchers, scaled(30, scale, 5))


def _list_pods(command: list[str], pods: int) -> Cost:
    cost, output = run(command)
    check("pods that kubectl listed", output.count(b'"containerStatuses"'), pods)
    return cost


def _first_sync(fleet: Fleet, launchers: Sequence[Launcher]) -> Cost:
    began = time.monotonic()
    with serving(fleet.kubeconfig) as server:
        cost = Cost(time.monotonic() - began, server.process.peak_megabytes)
        check("jobs known when ready", server.metric("rankwatch_jobs{"), len(launchers))
        check("pods of the last job", len(server.json(launchers[-1].job.report)["pods"]), _PODS_PER_JOB)
        _await_healthy(server, launchers)
        return cost


def _await_healthy(server: Server, launchers: Sequence[Launcher]) -> None:
    server.await_lines(printed(launchers))
    settle("healthy jobs", lambda: server.metric('rankwatch_jobs{cause="none",state="running"}'), len(launchers))


def _idle(fleet: Fleet, launchers: Sequence[Launcher], seconds: int) -> Iterator[Figure]:
    with serving(fleet.kubeconfig) as server:
        _await_healthy(server, launchers)
        time.sleep(3)
        silent = server.process.cores_over(seconds)
        with printing(launchers, 1, every=30):
            murmuring = server.process.cores_over(seconds)
        _await_healthy(server, launchers)
        peak = server.process.peak_megabytes
    yield Figure(f"Peak memory once all {len(launchers):,} launchers' logs are followed", f"{peak:.0f} MB")
    for how, cores in (("silent", silent), ("each printing a line every 30 s", murmuring)):
        yield Figure(
            f"Idle: {len(launchers):,} healthy jobs, {how}", f"{cores:.1%} of a core", "under 3%", cores < 0.03
        )

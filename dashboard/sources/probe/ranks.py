"""Reduces the processes that carry a rank variable to one entry for each rank."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from dashboard.model.samples import RankProcess

VARIABLES = ("OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "HOROVOD_RANK")
"""The first that a process has is its rank."""

_TICKS_A_SECOND = 100
_WRAPPERS = frozenset({"sh", "bash", "dash", "ash", "zsh", "sleep", "tee", "tail", "time", "timeout", "tini"})


class Reading(NamedTuple):
    state: str
    parent: int
    ticks: int
    memory_bytes: int
    wakeups: int
    wchan: str


@dataclass
class Process:
    pid: int
    variables: dict[str, int] = field(default_factory=dict)
    name: str = ""
    gloo: bool = False
    readings: dict[int, Reading] = field(default_factory=dict)
    """By the number of the reading, 1 or 2. A process that ended between them has no second."""

    @property
    def rank(self) -> int | None:
        return next((self.variables[name] for name in VARIABLES if name in self.variables), None)

    @property
    def states(self) -> str:
        return self.readings[1].state + self.readings[2].state


def one_for_each_rank(processes: Iterable[Process], seconds: float) -> list[RankProcess]:
    """`seconds` is the time between the two readings."""
    families: dict[int, list[Process]] = defaultdict(list)
    for process in processes:
        if process.rank is not None and len(process.readings) == 2 and process.readings[2].state not in "ZX":
            families[process.rank].append(process)
    return [_summary(rank, family, seconds) for rank, family in sorted(families.items())]


def _summary(rank: int, family: list[Process], seconds: float) -> RankProcess:
    programs = [process for process in family if process.name not in _WRAPPERS]
    pids = {process.pid for process in programs}

    def telling(process: Process) -> tuple[bool, ...]:
        # Any one stopped process holds its rank up. Failing that, the program beats its own helpers.
        states = process.states
        return states == "TT", states == "RR", states == "DD", process.readings[2].parent not in pids

    main = max(sorted(programs or family, key=lambda process: process.pid), key=telling)
    first, second = main.readings[1], main.readings[2]
    used = sum(max(process.readings[2].ticks - process.readings[1].ticks, 0) for process in family)
    return RankProcess(
        rank=rank,
        pid=main.pid,
        states=main.states,
        wchan=second.wchan if first.wchan == second.wchan != "0" else "",
        cpu_cores=round(used / _TICKS_A_SECOND / max(seconds, 0.5), 2),
        cpu_seconds=sum(process.readings[2].ticks for process in family) / _TICKS_A_SECOND,
        # Forked helpers share most of their pages, so a sum would count them many times.
        memory_bytes=max(process.readings[2].memory_bytes for process in family),
        wakeups=second.wakeups,
        name=main.name,
        processes=len(family),
        wrapper=not programs,
        gloo=any(process.gloo for process in family),
    )

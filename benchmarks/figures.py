"""Figures, and the checks without which they would mean nothing."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

HEADING = "| Work | rankwatch | Baseline | Target | Met |\n|---|---|---|---|---|"


class WrongResult(Exception):
    """The work that was being timed was not done, or not done right."""


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str = ""
    met: bool | None = None
    baseline: str = ""

    def __str__(self) -> str:
        met = {True: "yes", False: "**no**", None: ""}[self.met]
        return f"| {self.work} | {self.measured} | {self.baseline} | {self.target} | {met} |"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """Peak resident memory."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def tenfold(what: str, tenth: Cost, whole: Cost) -> Figure:
    times, memory = whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes
    measured = f"{times:.1f}× the time, {memory:.1f}× the memory"
    return Figure(f"Ten times the {what}", measured, "at most 12×", max(times, memory) <= 12, f"a tenth: {tenth}")


def p95(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(len(values) * 0.95) - 1]


def scaled(size: int, scale: float, least: int = 1) -> int:
    return max(round(size * scale), least)


def check(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WrongResult(f"{what}: {found!r}, not {expected!r}")


def settle(what: str, read: Callable[[], object], expected: object, *, every: float = 0.25) -> None:
    """Wait until `read` gives what is expected."""
    deadline = time.monotonic() + 180
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(every)
    check(what, found, expected)

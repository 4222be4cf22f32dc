"""Waste over time as stacked bars, in percent of the plot."""

import math
from collections import defaultdict
from dataclasses import dataclass

from dashboard.fleet.waste import WasteStep
from dashboard.store.reads.waste import Waste

_COLOURS = 5
_OTHERS = "other causes"
_BAR_SHARE = 0.8


@dataclass(frozen=True)
class Piece:
    series: int
    cause: str
    hours: float
    step: WasteStep
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class WasteChart:
    legend: list[tuple[str, float]]
    pieces: list[Piece]
    top: float
    step_seconds: float


def draw_waste(waste: Waste) -> WasteChart | None:
    tallest = max((sum(step.gpu_hours.values()) for step in waste.steps), default=0)
    if not tallest:
        return None
    totals = _summed([(row.cause, row.gpu_hours) for row in waste.rows])
    named = sorted(totals, key=lambda cause: -totals[cause])[:_COLOURS]

    def folded(hours: dict[str, float]) -> list[tuple[int, str, float]]:
        sums = _summed([(cause if cause in named else _OTHERS, lost) for cause, lost in hours.items()])
        return [(series, cause, sums[cause]) for series, cause in enumerate([*named, _OTHERS]) if sums[cause]]

    top, slot, pieces = _round_up(tallest), 100 / len(waste.steps), []
    for index, step in enumerate(waste.steps):
        y, x = 100.0, slot * (index + (1 - _BAR_SHARE) / 2)
        for series, cause, lost in folded(step.gpu_hours):
            y -= (height := 100 * lost / top)
            pieces.append(Piece(series, cause, lost, step, *(round(n, 2) for n in (x, y, slot * _BAR_SHARE, height))))
    longest = max((step.end - step.start).total_seconds() for step in waste.steps)
    return WasteChart([(cause, lost) for _, cause, lost in folded(totals)], pieces, top, longest)


def _summed(pairs: list[tuple[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for name, amount in pairs:
        sums[name] += amount
    return sums


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(factor * unit for factor in (1, 2, 3, 4, 6, 8, 10) if factor * unit >= value)

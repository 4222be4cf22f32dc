"""Small charts of CPU, memory and GPU use, as the geometry of an SVG that is 100 units wide and high."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import fmean

from dashboard.model.samples import MetricSample, ProbeSample
from dashboard.model.units import format_bytes

_COLUMNS = 80
_FEW = 12
"""Up to this many samples, each is marked: the line between them is only a guess."""
_LONG_GAP = 4
"""A line breaks where the time between two samples is this many times the usual."""


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    latest: str
    legend: str
    top: str
    """The value at the upper edge, or at the limit if there is one."""
    top_y: float
    limited: bool
    line: str
    dots: str
    band: str
    """From the lowest pod to the highest; empty for one pod."""
    start: datetime
    end: datetime


@dataclass(frozen=True)
class _Measure:
    key: str
    title: str
    read: Callable[[MetricSample], float | None]
    write: Callable[[float], str]
    least_top: float
    line: Callable[[Sequence[float]], float] = fmean
    legend: str = "mean"


_MEASURES = (
    _Measure("cpu", "CPU", lambda sample: sample.cpu_cores, lambda cores: f"{cores:.2f} cores", 1),
    _Measure("memory", "Memory", lambda sample: sample.memory_bytes, format_bytes, 2**20, max, "highest"),
    _Measure("gpu", "GPU", lambda sample: sample.gpu_percent, lambda percent: f"{percent:.0f}%", 100),
    _Measure("gpu-memory", "GPU memory", lambda sample: sample.gpu_memory_bytes, format_bytes, 2**20, max, "highest"),
)


def _as_metrics(probe: ProbeSample) -> MetricSample:
    percents = [gpu.percent for gpu in probe.gpus if gpu.percent is not None]
    return MetricSample(
        probe.at,
        probe.namespace,
        probe.pod,
        cpu_cores=sum(rank.cpu_cores for rank in probe.ranks) if probe.ranks else None,
        memory_bytes=probe.memory.used_bytes if probe.memory else None,
        memory_limit_bytes=probe.memory.limit_bytes if probe.memory else None,
        gpu_percent=fmean(percents) if percents else None,
        gpu_memory_bytes=sum(gpu.memory_bytes or 0 for gpu in probe.gpus) or None,
    )


def draw_charts(metrics: Sequence[MetricSample], probes: Sequence[ProbeSample]) -> list[Chart]:
    """The probe's few looks stand in for a measure that the metrics lack. The two count memory differently."""
    looks = [_as_metrics(probe) for probe in probes]
    drawn = (_draw(measure, metrics) or _draw(measure, looks) for measure in _MEASURES)
    return [chart for chart in drawn if chart]


def _draw(measure: _Measure, samples: Sequence[MetricSample]) -> Chart | None:
    points = [(sample, value) for sample in samples if (value := measure.read(sample)) is not None and value >= 0]
    if not points:
        return None
    start, end = min(sample.at for sample, _ in points), max(sample.at for sample, _ in points)
    # Pods are not sampled at quite the same moment, so a column is never narrower than a round of looks.
    seconds = (end - start).total_seconds()
    count = min(_COLUMNS, int(seconds / 2))
    columns: dict[int, dict[str, float]] = defaultdict(dict)
    for sample, value in points:
        column = columns[round((sample.at - start).total_seconds() / seconds * count) if count else 0]
        column[sample.pod] = max(column.get(sample.pod, 0), value)
    limits = [sample.memory_limit_bytes or 0 for sample, _ in points] if measure.key == "memory" else []
    limit, highest = max(limits, default=0), max(value for _, value in points)
    top = limit or max(highest, measure.least_top)
    ceiling = max(top, highest) * 1.08

    def y(value: float) -> float:
        return round(100 - 100 * value / ceiling, 1)

    def trace(run: Sequence[int], pick: Callable[[Sequence[float]], float]) -> str:
        return " ".join(f"{100 * i / count if count else 100:.1f},{y(pick([*columns[i].values()]))}" for i in run)

    runs, pods = list(_runs(sorted(columns))), len({sample.pod for sample, _ in points})
    sparse = len(columns) <= _FEW
    return Chart(
        key=measure.key,
        title=measure.title,
        latest=measure.write(measure.line([*columns[max(columns)].values()])),
        legend=f"{measure.legend} of {pods:,} pods" if pods > 1 else "",
        top=measure.write(top),
        top_y=y(top),
        limited=bool(limit),
        line=" ".join(f"M{trace(run, measure.line)}" for run in runs),
        # A path of no length is drawn as its round cap.
        dots=" ".join(f"M{trace([i], measure.line)} h0" for run in runs for i in run if sparse or len(run) == 1),
        band=" ".join(f"M{trace(run, max)} {trace(run[::-1], min)} Z" for run in runs) if pods > 1 else "",
        start=start,
        end=end,
    )


def _runs(columns: list[int]) -> Iterator[list[int]]:
    steps = sorted(later - earlier for earlier, later in pairwise(columns))
    usual = steps[len(steps) // 2] if steps else 1
    run = columns[:1]
    for earlier, later in pairwise(columns):
        if later - earlier > _LONG_GAP * usual:
            yield run
            run = []
        run.append(later)
    yield run

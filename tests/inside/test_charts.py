"""The geometry of the charts."""

from datetime import timedelta

from dashboard.model.samples import Gpu, Memory, MetricSample, ProbeSample
from dashboard.web.charts import draw_charts
from tests.support.timelines import START


def metric(seconds, pod="a", **values):
    return MetricSample(START + timedelta(seconds=seconds), "ml", pod, **values)


def points(path):
    return [tuple(map(float, pair.strip("M").split(","))) for pair in path.split() if "," in pair]


def test_memory_follows_the_fullest_pod_and_stays_below_its_limit_line():
    used = {"a": (10, 20, 30), "b": (20, 10, 100)}
    samples = [metric(30 * i, pod, memory_bytes=used[pod][i], memory_limit_bytes=100) for pod in used for i in range(3)]
    (chart,) = draw_charts(samples, [])
    (left, first), (_, second), (right, third) = points(chart.line)
    assert (left, right, first == second, third) == (0, 100, True, chart.top_y)
    assert (chart.limited, chart.latest, chart.legend) == (True, "100", "highest of 2 pods")
    assert max(y for _, y in points(chart.band)) > first


def test_the_line_breaks_where_nothing_was_measured():
    (chart,) = draw_charts([metric(30 * i, cpu_cores=1) for i in (*range(10), *range(40, 50))], [])
    assert chart.line.count("M") == 2


def test_a_day_of_samples_is_a_short_path():
    (chart,) = draw_charts([metric(30 * i, gpu_percent=i % 100) for i in range(2880)], [])
    assert len(points(chart.line)) <= 81


def test_the_probe_stands_in_only_for_what_the_metrics_lack():
    look = ProbeSample(
        START, "ml", "a", "", memory=Memory(2**30), gpus=[Gpu(0, 40, None, None), Gpu(1, 60, None, None)]
    )
    charts = draw_charts([metric(0, memory_bytes=2**31)], [look])
    assert [(chart.key, chart.latest, len(points(chart.dots))) for chart in charts] == [
        ("memory", "2Gi", 1),
        ("gpu", "50%", 1),
    ]

import csv
import io
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.fleet.waste import Spell, by_cause_and_namespace, over_time
from dashboard.model.access import UNRESTRICTED
from tests.fleet.client import client_of
from tests.fleet.runs import BUG, Run, load
from tests.store.making import START, TENANT, Writer, at, report, verdict

DAY = {"since": "2026-01-05", "until": "2026-01-06"}


def hour(count):
    return at(3600 * count)


@pytest.fixture
def history(store):
    """`a` hangs for 2 h, works, and then fails for 1 h on 8 GPUs and from then on on 4. `b` is half-scheduled."""
    writer = Writer(store)
    for count, one in [
        (0, report("a", "pending", gpus=8)),
        (0.5, report("a", gpus=8)),
        (1.5, report("a", "stalled", gpus=8, verdict=verdict("hang", since=hour(1)))),
        (3, report("a", gpus=8)),
        (4, report("a", "failing", gpus=8, verdict=verdict(since=hour(4)))),
        (5, report("a", "failing", gpus=4, verdict=verdict(since=hour(4)))),
        (0, report("b", "pending", namespace="=cmd|x;=1", gpus=3, verdict=verdict("gang-deadlock", since=hour(0)))),
        (2, report("b", "failed", namespace="=cmd|x;=1", ended_at=hour(2), verdict=verdict("gang-deadlock"))),
        (0, report("cpu", "failing", verdict=verdict("crash", since=hour(0)))),
    ]:
        writer.reports(one, now=hour(count))
    return store


def rows(waste):
    return [(row.cause, row.gpu_hours) for row in waste.rows]


def test_only_troubled_time_counts_and_a_hang_from_its_start(history):
    waste = history.waste.over(UNRESTRICTED, hour(0), hour(9), hour(6), ())
    assert (rows(waste), waste.gpu_hours) == ([("hang", 16), ("killed", 12), ("gang-deadlock", 6)], 34)
    assert [(one.name, one.gpus, one.since, one.gpu_hours) for one in waste.live] == [("a", 4, hour(4), 12)]
    assert history.waste.of_job(TENANT, "a", hour(6)) == waste.live[0]
    assert history.waste.of_job(UNRESTRICTED, "b", hour(6)) is None


def test_the_period_the_namespace_and_the_viewers_rights_cut_it(history):
    assert rows(history.waste.over(UNRESTRICTED, hour(2.5), hour(4.25), hour(6), ())) == [("hang", 4), ("killed", 2)]
    for viewer, namespaces in [(TENANT, ()), (UNRESTRICTED, ("team",))]:
        assert history.waste.over(viewer, hour(0), hour(9), hour(6), namespaces).gpu_hours == 28


async def test_the_csv_has_the_apis_rows_and_no_formula(history):
    async with client_of(history) as client:
        listed = (await client.get("/api/v1/waste", params=DAY)).json()["rows"]
        text = (await client.get("/api/v1/waste.csv", params=DAY)).text
    table = list(csv.DictReader(io.StringIO(text)))
    assert [(row["cause"], float(row["gpu_hours"])) for row in table] == [(r["cause"], r["gpu_hours"]) for r in listed]
    assert [row["namespace"] for row in table] == ["team", "team", "'=cmd|x =1"]


async def test_a_bad_period_is_refused_and_an_extreme_one_is_not(history):
    bad = [{"period": "soon"}, {"period": "0"}, {"since": "x"}, {"until": "9999-12-31"}, DAY | {"until": "2026-01-04"}]
    extreme = [{"period": "100y"}, {"period": "1ms"}, {"since": "1970-01-01", "until": "8999-01-01"}]
    async with client_of(history) as client:
        for query in bad + extreme:
            for path in ("/api/v1/waste", "/waste"):
                assert (await client.get(path, params=query)).status_code == (422 if query in bad else 200), query


async def test_saved_files_show_the_waste_of_a_crash_loop_whether_or_not_it_has_ended(store, tmp_path):
    ended = Run("ended", ["a", "b"], slots=4, namespace="x").submit().raises(0, BUG)
    ended.wait(346).raises(0, BUG).wait(359).end()
    looping = Run("looping", ["c"], slots=2, namespace="y").submit().raises(0, BUG)
    looping.wait(346).raises(0, BUG).wait(540)
    load(store, [ended, looping], tmp_path)
    async with client_of(store) as client:
        waste = (await client.get("/api/v1/waste")).json()
    assert [row["gpu_hours"] for row in waste["rows"]] == pytest.approx([8 * 0.2, 2 * 0.25], abs=0.01)
    assert [job["name"] for job in waste["live"]] == ["looping"]


@given(st.lists(st.tuples(st.integers(-(10**6), 10**7), st.integers(0, 10**7)), max_size=8), st.integers(1, 10**8))
def test_the_charts_steps_add_up_to_the_table(times, seconds):
    spells = [Spell("a", "team", "hang", 8, at(start), at(start + length)) for start, length in times]
    since, until = START + timedelta(seconds=7), at(7 + seconds)
    steps = over_time(spells, since, until)
    assert (steps[0].start, steps[-1].end, len(steps) <= 102) == (since, until, True)
    table = sum(row.gpu_hours for row in by_cause_and_namespace(spells, since, until))
    assert sum(sum(step.gpu_hours.values()) for step in steps) == pytest.approx(table, abs=1e-3)

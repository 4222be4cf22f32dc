"""Progress in the store: apart from the report, over restarts, in exports, and only for those who read logs."""

import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from dashboard.bundle.writer import write_bundle
from dashboard.diagnosis.progress.formats import Format
from dashboard.model.access import UNRESTRICTED as ALL
from dashboard.model.access import Viewer
from dashboard.model.units import utcnow
from dashboard.monitor.good_runs import good_run
from dashboard.monitor.monitor import Setup
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.store.errors import Forbidden
from dashboard.store.progress_metrics import render_progress_metrics
from dashboard.store.reads.progress import read_points
from dashboard.store.recorder import Recorder
from dashboard.store.results import JobFilter
from tests.monitor.scripted import RunningJob, Scripted
from tests.support.chart import rendered
from tests.support.saved import reports
from tests.support.stores import collecting, replayed, until
from tests.support.timelines import START, Story

NO_LOGS = Viewer(jobs=None)
DOCS = Path(__file__).parents[2] / "docs" / "progress.md"


def steps(store, uid):
    return [point.step for point in read_points(store.database, ALL, uid)]


async def test_a_step_reaches_the_list_with_no_new_report_and_outlives_a_restart(store):
    job = RunningJob("a")
    async with collecting(store, Setup([source := Scripted(*job.started())], DiagnosisSettings())):
        with store.changes.subscribe(ALL, frozenset({"report"})) as news:
            await source.send(job.prints("step 1 loss 0.9"))
            await until(lambda: store.jobs.page(ALL, JobFilter()).jobs[0].progress.step == 1)
            assert await news.next(timeout=0.01) == {}
    async with collecting(store, Setup([Scripted(job.prints("step 2 loss 0.8"))], DiagnosisSettings())):
        await until(lambda: store.jobs.report(ALL, "team", "a").progress.loss == 0.8)
    assert (steps(store, "a")[0], steps(store, "a")[-1]) == (0, 2)
    assert store.jobs.report(NO_LOGS, "team", "a").progress is None
    assert store.jobs.page(NO_LOGS, JobFilter()).jobs[0].progress is None
    assert not re.search(rb"^rankwatch_job", render_progress_metrics(store.database, NO_LOGS), re.MULTILINE)
    with pytest.raises(Forbidden):
        read_points(store.database, NO_LOGS, "a")


async def test_an_export_holds_the_series_though_the_log_has_lost_its_middle(store, tmp_path):
    job = RunningJob("a")
    lines = [job.prints(f"step {step} loss 0.5") for step in range(1, 200)]
    for second, line in enumerate(lines, -len(lines)):
        line.live, line.data = (
            False,
            f"{(utcnow() + timedelta(seconds=2 * second)).isoformat()} ".encode() + line.data.partition(b" ")[2],
        )
    async with collecting(store, Setup([Scripted(*job.objects(), *lines)], DiagnosisSettings()), Recorder(store, 50)):
        await until(lambda: len(steps(store, "a")) == 199)
    (tmp_path / "a.gz").write_bytes(b"".join(write_bundle(store.story(ALL, "a"), utcnow())))
    with replayed(tmp_path / "a.gz") as copy:
        assert steps(copy, "a") == list(range(1, 200))


def test_only_a_good_run_with_the_same_settings_gives_a_speed(tmp_path):
    later = START + timedelta(days=1)
    done = Story("nightly-41").submit().launch().train(20, seconds=3).exit(0)
    done.rows[-1]["object"]["status"]["containerStatuses"][0]["state"]["terminated"]["reason"] = "Completed"
    done._add(done.manifest | {"status": {"conditions": [{"type": "Succeeded", "status": "True"}]}})
    same, other = Story("nightly-42", start=later), Story("nightly-43", start=later, command=("mpirun", "big.py"))
    paths = [story.save(tmp_path / f"{story.name}.gz") for story in (done, same.submit(), other.submit())]
    with replayed(*paths) as store:
        assert (good_run(store, same.uid).pace, good_run(store, other.uid)) == (3, None)


@pytest.mark.tool("helm")
def test_the_dashboard_draws_only_metrics_that_are_served(tmp_path):
    story = Story("a").submit().launch()
    for step in range(9):
        story.wait(2).say(f"step {step}/90 epoch 1/1 loss 0.5")
    with replayed(story.save(tmp_path / "a.gz")) as store:
        families = text_string_to_metric_families(render_progress_metrics(store.database, ALL).decode())
        served = {family.name: family.samples[0].value for family in families}
    assert (served["rankwatch_job_step"], served["rankwatch_job_steps_per_second"]) == (8, 0.5)
    (drawn,) = (
        one for one in rendered({"grafanaDashboard": {"enabled": True}}) if "dashboard" in one["metadata"]["name"]
    )
    panels = json.loads(drawn["data"]["rankwatch-progress.json"])["panels"]
    names = {name for panel in panels for name in re.findall(r"rankwatch_job_\w+", panel["targets"][0]["expr"])}
    assert names
    assert names <= served.keys()
    assert [name for name in served if f"`{name}`" not in DOCS.read_text()] == []


def test_the_manuals_format_works_and_every_field_is_explained(tmp_path):
    text = DOCS.read_text()
    assert [name for name in Format.__struct_fields__ if f"`{name}`" not in text] == []
    (tmp_path / "formats").mkdir()
    (tmp_path / "formats" / "site.toml").write_text(re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])
    (tmp_path / "job.log").write_text("sweep 4 of 90, residual 0.5\n")
    (report,) = reports("diagnose", tmp_path / "job.log", "--signatures", tmp_path / "formats")
    assert (report["progress"]["step"], report["progress"]["loss"]) == (4, 0.5)

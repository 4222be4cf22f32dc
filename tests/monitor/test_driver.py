from dashboard.diagnosis import tracker
from dashboard.monitor.driver import report_on
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.sources.files.saved import read_paths
from tests.support.saved import CASES


def test_a_job_that_cannot_be_judged_costs_no_other_its_verdict(monkeypatch):
    evaluate = tracker.evaluate
    monkeypatch.setattr(tracker, "evaluate", lambda ctx, **how: 1 / 0 if ctx.name == "join" else evaluate(ctx, **how))
    saved = read_paths([CASES / "gang-deadlock" / "timeline.jsonl.gz"])
    reports = {report.name: report for report in report_on(tracker.Tracker(DiagnosisSettings()), saved)}
    assert (reports["join"].state, reports["join"].notes[0].id) == ("unknown", "evaluation-failed")
    assert reports["concat"].state == "pending"

import pytest

from dashboard.model.access import UNRESTRICTED, KindInNamespace, Viewer, from_log, from_namespace
from dashboard.model.objects import Meta
from dashboard.model.report import Attempt, Evidence
from dashboard.store.errors import BadCursor, Forbidden, NotFound
from dashboard.store.results import JobFilter, LogFilter
from tests.store.making import NO_LOGS, STRANGER, TENANT, at, report, verdict


def listed(store, viewer=UNRESTRICTED, **wanted):
    return [job.uid for job in store.jobs.page(viewer, JobFilter(**wanted)).jobs]


def test_what_needs_attention_comes_first_and_deleted_jobs_last(store, writer):
    writer.reports(
        report("done", "succeeded"),
        report("gone", "failed", verdict=verdict(), deleted_at=at(5)),
        report("old", "running"),
        report("young", "running", created_at=at(9)),
        report("waits", "pending"),
        report("failed", "failed", verdict=verdict()),
        report("stuck", "pending", verdict=verdict("quota")),
        report("hangs", "stalled", verdict=verdict("hang")),
    )
    assert listed(store) == ["hangs", "stuck", "failed", "waits", "young", "old", "done", "gone"]


def test_every_kind_of_every_namespace_is_listed_for_the_rights(store, writer):
    assert store.jobs.kinds() == set()
    versions = [("batch/v1", "Job"), ("batch.volcano.sh/v1alpha1", "Job"), ("kubeflow.org/v1", "MPIJob")]
    versions += [("kubeflow.org/v1", "PyTorchJob"), ("kubeflow.org/v2beta1", "MPIJob"), ("", "")]
    stored = [("", *versions[5]), *(("a", *each) for each in versions), ("a-b", *versions[3]), ("ab", *versions[0])]
    writer.reports(
        *(report(f"job-{n}", namespace=ns, api_version=v, kind=kind) for n, (ns, v, kind) in enumerate(stored * 3))
    )
    assert store.jobs.kinds() == {KindInNamespace(ns, v.rpartition("/")[0], kind) for ns, v, kind in stored}


def test_pages_hold_each_job_once_while_new_ones_arrive(store, writer):
    writer.reports(*(report(f"job-{n}", created_at=at(n // 3)) for n in range(25)))
    seen, cursor = [], None
    while True:
        page = store.jobs.page(UNRESTRICTED, JobFilter(), limit=5, cursor=cursor)
        seen += [job.uid for job in page.jobs]
        writer.reports(report(f"late-{len(seen)}", created_at=at(100)))
        if not (cursor := page.next):
            break
    assert sorted(seen) == sorted(f"job-{n}" for n in range(25))


@pytest.mark.parametrize("cursor", ["x", "é", "W10", "\0", "WzEsMl0"])
def test_a_made_up_cursor_is_refused(store, cursor):
    with pytest.raises(BadCursor):
        store.jobs.page(UNRESTRICTED, JobFilter(), cursor=cursor)


def test_filters_and_counts(store, writer):
    writer.reports(
        report(
            "a", "failing", verdict=verdict("crash", "Rank 3 hit 100% of Ämter."), labels={"rankwatch/owner": "ann"}
        ),
        report("b", labels={"rankwatch/owner": "bo"}),
        report("c_1", namespace="other"),
    )
    assert listed(store, namespaces=("other",)) == ["c_1"]
    assert listed(store, states=("failing", "failed")) == listed(store, causes=("crash",)) == ["a"]
    assert listed(store, owners=("bo",)) == ["b"]
    assert listed(store, q="ämter RANK") == listed(store, q="%") == ["a"]
    assert listed(store, q="_") == ["c_1"]
    assert listed(store, q="\0 \ud800") == listed(store, namespaces=("\0",)) == []
    assert store.jobs.counts(UNRESTRICTED, JobFilter(states=("failing",))) == {"failing": 1, "running": 2}
    assert store.jobs.counts(TENANT, JobFilter()) == {"failing": 1, "running": 1}
    assert (store.jobs.namespaces(STRANGER), store.jobs.causes(STRANGER)) == (["other"], [])
    assert store.jobs.causes(TENANT) == ["crash"]


@pytest.mark.parametrize("few", [2, 500])
def test_a_search_pages_and_counts_alike_for_few_matches_and_many(store, writer, monkeypatch, few):
    monkeypatch.setattr("dashboard.store.reads.jobs._FEW", few)
    writer.reports(report("bert-1"), report("bert-2", "failing"), report("bert-3", "succeeded"), report("gpt"))
    wanted = store.jobs.search(UNRESTRICTED, JobFilter(q="bert"))
    assert (wanted.found is None) == (few == 2)
    first = store.jobs.page(UNRESTRICTED, wanted, limit=2)
    rest = store.jobs.page(UNRESTRICTED, wanted, cursor=first.next)
    assert [job.name for job in first.jobs + rest.jobs] == ["bert-2", "bert-1", "bert-3"]
    assert store.jobs.counts(UNRESTRICTED, wanted) == {"failing": 1, "running": 1, "succeeded": 1}


def test_hidden_text_is_neither_shown_nor_searched(store, writer):
    summary = f"It printed {from_log('hunter2')} and waits on {from_namespace('other', 'rival', 'a job')}."
    writer.reports(report(verdict=verdict(summary=summary, evidence=[Evidence("log", quote="hunter2")])))
    assert listed(store, TENANT, q="hunter2") == ["a"]
    assert listed(store, NO_LOGS, q="hunter2") == listed(store, TENANT, q="rival") == []
    assert store.jobs.counts(NO_LOGS, JobFilter(q="hunter2")) == {}
    shown = [
        store.jobs.report(NO_LOGS, "team", "a"),
        store.jobs.page(NO_LOGS, JobFilter()),
        store.jobs.namesakes(NO_LOGS, "team", "a"),
        store.history.incidents(NO_LOGS, "a"),
    ]
    for result in map(repr, shown):
        assert "waits on a job" in result
        assert "hunter2" not in result
    assert store.jobs.report(UNRESTRICTED, "team", "a").verdict.summary == "It printed hunter2 and waits on rival."


LOG_READS = [
    lambda store, viewer: store.logs.streams(viewer, "a"),
    lambda store, viewer: store.logs.lines(viewer, "a", LogFilter()),
    lambda store, viewer: store.logs.around(viewer, "a", "stream", 1),
    lambda store, viewer: store.logs.first_telling(viewer, "a", LogFilter()),
    lambda store, viewer: store.logs.download(viewer, "a", LogFilter()),
    lambda store, viewer: store.objects.probes(viewer, "a"),
    lambda store, viewer: store.request_probe(viewer, "a"),
]
JOB_READS = [
    lambda store, viewer: store.jobs.report(viewer, "team", "a", "a"),
    lambda store, viewer: store.jobs.reads_logs(viewer, "a"),
    lambda store, viewer: store.history.ranks(viewer, "a"),
    lambda store, viewer: store.history.transitions(viewer, "a"),
    lambda store, viewer: store.history.incidents(viewer, "a"),
    lambda store, viewer: store.history.states(viewer, "a"),
    lambda store, viewer: store.objects.events(viewer, "a"),
    lambda store, viewer: store.objects.pod_history(viewer, "a", "pod"),
    lambda store, viewer: store.objects.manifest(viewer, "a"),
    lambda store, viewer: store.objects.metrics(viewer, "a"),
    lambda store, viewer: store.story(viewer, "a"),
]


def test_every_read_checks_the_viewer(store, writer):
    writer.reports(report())
    for read in LOG_READS + JOB_READS:
        read(store, TENANT)
        for outsider in (
            STRANGER,
            Viewer(),
            Viewer(kinds=frozenset({KindInNamespace("team", "other.example", "MPIJob")}), logs=None),
        ):
            with pytest.raises(NotFound):
                read(store, outsider)
    for read in JOB_READS:
        read(store, Viewer(kinds=frozenset({KindInNamespace("team", "", "MPIJob")})))
    for read in LOG_READS:
        with pytest.raises(Forbidden):
            read(store, NO_LOGS)


@pytest.mark.parametrize("first_was_seen", [True, False])
@pytest.mark.parametrize("job_comes_first", [True, False])
def test_a_namespace_made_again_hides_its_past(store, writer, first_was_seen, job_comes_first):
    def namespace(uid, born):
        writer.recorder.commit(writer.batch({}, namespaces=[Meta("team", uid=uid, creation_timestamp=at(born))]))

    if first_was_seen:
        namespace("first", -10)
    writer.reports(report("old", name="a", verdict=verdict(summary=from_log("hunter2"))))
    assert listed(store, TENANT) == ["old"]
    steps = [lambda: namespace("second", 50), lambda: writer.reports(report("new", name="a", created_at=at(60)))]
    for step in reversed(steps) if job_comes_first else steps:
        step()
    assert listed(store, TENANT) == [job.uid for job in store.jobs.namesakes(TENANT, "team", "a")] == ["new"]
    assert sorted(listed(store)) == ["new", "old"]
    sees_all_jobs = Viewer(jobs=None, logs=frozenset({"team"}))
    assert "hunter2" not in repr(store.jobs.report(sees_all_jobs, "team", "a", "old"))
    assert not store.jobs.reads_logs(sees_all_jobs, "old")


def test_a_name_leads_to_the_newest_job_even_within_one_second(store, writer):
    writer.reports(report("1", "failing", name="a", deleted_at=at(0)), report("2", "succeeded", name="a"))
    assert store.jobs.report(TENANT, "team", "a").uid == "2"
    assert store.jobs.report(TENANT, "team", "a", "1").state == "failing"


def test_attempts_stay_when_the_diagnosis_lets_go_of_them(store, writer):
    def attempts(*numbers):
        writer.reports(report(attempts=[Attempt(n, at(n), None, verdict(summary=from_log(f"n{n}"))) for n in numbers]))
        return [(one.number, one.verdict.summary) for one in store.jobs.report(TENANT, "team", "a").attempts]

    attempts(1, 2)
    assert attempts(3, 4) == [(1, "n1"), (2, "n2"), (3, "n3"), (4, "n4")]
    assert attempts(3) == [(1, "n1"), (2, "n2"), (3, "n3")]


def test_reads_in_a_snapshot_see_one_moment_and_each_viewers_own_rights(store, writer):
    writer.reports(report("a"))
    with store.database.snapshot():
        assert (store.jobs.reads_logs(TENANT, "a"), store.jobs.reads_logs(NO_LOGS, "a")) == (True, False)
        writer.reports(report("late"))
        assert listed(store) == ["a"]
        for viewer, uid in ((STRANGER, "a"), (TENANT, "late")):
            with pytest.raises(NotFound):
                store.jobs.reads_logs(viewer, uid)
    for _ in range(3):  # On each connection of the pool.
        assert store.jobs.reads_logs(TENANT, "late")

import pytest
import yaml

from dashboard.model.access import UNRESTRICTED, Viewer
from dashboard.model.report import Evidence
from dashboard.model.units import utcnow
from dashboard.store.results import JobFilter
from tests.fleet.runs import BUG, ECC, Run, load, simulated_fleet
from tests.store.making import Writer, report, verdict
from tests.support.databases import empty_store


def suspects(store, viewer=UNRESTRICTED):
    return [node.name for node in store.nodes.all(viewer).nodes if node.suspect]


def check_fleet(store, folder, seed, with_bad_node=True):
    runs, bad = simulated_fleet(seed, with_bad_node=with_bad_node)
    load(store, runs, folder)
    listed = store.nodes.all(UNRESTRICTED)
    assert (len(listed.nodes), listed.outages) == (200, [])
    assert suspects(store) == [bad] * with_bad_node
    assert max(listed.nodes, key=lambda node: node.failures).name != bad


def test_a_fleet_with_one_bad_node_and_one_bad_user_flags_that_node_alone(store, tmp_path):
    check_fleet(store, tmp_path, seed=0)


@pytest.mark.parametrize(("seed", "with_bad_node"), [(1, True), (2, True), (4, False)])
def test_other_fleets(tmp_path, seed, with_bad_node):
    with empty_store() as store:
        check_fleet(store, tmp_path, seed, with_bad_node)


def test_a_verdict_on_a_suspect_node_says_so_and_tells_a_tenant_nothing_of_others(store, tmp_path):
    runs = [Run(f"of-{team}", ["good", "bad"], namespace=team).fails(1, ECC, times=2) for team in "abc"]
    runs += [Run("bug", ["bad"], namespace="a").fails(0, BUG), Run("fine", ["good", "other"], namespace="b").succeeds()]
    load(store, runs, tmp_path)
    tenant = Viewer(jobs=frozenset({"a"}))
    found = store.jobs.report(tenant, "a", "of-a").verdict
    assert found.suspect_nodes == ["bad"]
    assert found.summary.endswith("Node bad is suspect: failures of different jobs keep beginning there.")
    affinity = yaml.safe_load(found.advice[0].split("```yaml")[1].removesuffix("```"))["affinity"]["nodeAffinity"]
    assert affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"] == [
        {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["bad"]}]}
    ]
    assert store.jobs.report(tenant, "a", "bug").verdict.summary.endswith("though of other kinds.")
    assert found in [job.verdict for job in store.jobs.page(tenant, JobFilter()).jobs]

    def counts(viewer):
        return [
            (node.name, node.suspect, node.jobs, node.failed_jobs, node.causes)
            for node in store.nodes.all(viewer).nodes
        ]

    assert counts(tenant) == [("bad", True, 2, 2, {"gpu-error": 2, "application-error": 1}), ("good", False, 1, 0, {})]
    assert counts(UNRESTRICTED)[0] == ("bad", True, 4, 4, {"gpu-error": 6, "application-error": 1})
    listed = {(one.name, one.failures, one.counted) for one in store.nodes.failures(tenant, "bad").failures}
    assert listed == {("of-a", 2, True), ("bug", 1, False)}


def test_one_job_retried_and_resubmitted_flags_nothing_and_neither_do_many_bugs(store, tmp_path):
    runs = [
        Run(name, ["a", "b"], minute=n * 9).fails(0, ECC, 10) for n, name in enumerate(["x", "x-k7p2z", "x-20260105"])
    ]
    runs += [Run("bug", ["a", "b"], namespace=f"team-{n}").fails(1, BUG) for n in range(6)]
    load(store, runs, tmp_path)
    assert [(node.name, node.failures, node.suspect) for node in store.nodes.all(UNRESTRICTED).nodes] == [
        ("b", 6, False),
        ("a", 30, False),
    ]


def test_suspicion_follows_the_verdicts_as_they_change_and_age(store):
    writer = Writer(store)

    def fail(cause, node, now):
        found = verdict(cause, culprit_nodes=[node], since=now)
        writer.reports(
            *(report(f"{node}-{n}", "failing", namespace=f"team-{n}", verdict=found) for n in range(3)), now=now
        )

    fail("node-failure", "long-ago", utcnow().replace(year=2020, day=1))
    fail("worker-lost", "n", utcnow())
    assert suspects(store) == ["n"]
    fail("pod-deleted", "n", utcnow())
    assert suspects(store) == []


@pytest.mark.parametrize(
    ("cause", "quote", "teams", "flagged"),
    [
        ("evicted", "The node was low on resource: ephemeral-storage.", "abc", True),
        ("evicted", "Eviction API: evicting", "abc", False),
        ("gpu-error", "no kernel image is available for execution on the device", "abc", False),
        ("gpu-error", "Xid 79", "ab", True),
        ("gpu-error", "Xid 79", "aa", False),
        ("disk-full", "No space left on device", "abc", True),
        ("disk-full", "No space left on device", "aaaa", False),
        ("disk-full", "No space left on device", "ab", False),
    ],
)
def test_how_many_jobs_it_takes_depends_on_the_cause_and_the_evidence(store, cause, quote, teams, flagged):
    found = verdict(cause, culprit_nodes=["n"], evidence=[Evidence("status", quote=quote)])
    jobs = [report(f"job-{n}", "failing", namespace=team, verdict=found) for n, team in enumerate(teams)]
    Writer(store).reports(*jobs, now=utcnow())
    assert suspects(store) == ["n"] * flagged

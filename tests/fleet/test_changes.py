import pytest

from dashboard.fleet.names import stem
from dashboard.model.access import UNRESTRICTED, Viewer
from dashboard.store.reads.comparison import comparison
from tests.fleet.client import client_of
from tests.fleet.runs import BUG, Run, load
from tests.store.making import Writer, report


@pytest.mark.parametrize(
    "suffix",
    ["", "-x7k2p", "-a1b2c", "-20260105", "-2026-01-05-1000", "-1767607200", "-3f9c2ab", "-3f9c2ab-bcdfg"],
)
def test_a_generated_suffix_is_no_part_of_the_name(suffix):
    assert stem(f"train-llm{suffix}") == "train-llm"


@pytest.mark.parametrize(
    "name", ["resnet-50", "llama-13b", "bert-large", "run-8xa100", "gpt-fp16", "x-facade", "12345"]
)
def test_a_chosen_suffix_is(name):
    assert stem(name) == name


def test_a_failed_job_is_compared_with_the_last_good_run_before_it(store, tmp_path):
    good = Run("train-bcdfg", ["n1", "n2"], minute=10, command=("mpirun", "--tag-output", "train", "--out=train-bcdfg"))
    good.worker_container["env"] = [{"name": "GONE", "value": "1"}, {"name": "BATCH", "value": "32"}]
    command = ("mpirun", "--tag-output", "train", "--out=train-x7k2p")
    bad = Run("train-x7k2p", ["n2", "n3", "n4"], minute=50, digest="sha256:bbbb", command=command)
    bad.worker_container |= {"image": "train:2", "args": ["-v"], "env": [{"name": "BATCH", "value": "64"}]}
    bad.worker_container["env"].append({"name": "HF_TOKEN", "value": "hunter2hunter2"})
    bad.worker_container["resources"] = {"limits": {"memory": "65536Mi", "nvidia.com/gpu": 2}}
    others = [
        Run("train-zzzzz", ["n1"], minute=0).succeeds(),
        Run("train-ccccc", ["n1"], minute=20).fails(0, BUG),
        Run("train-large", ["n1"], minute=30).succeeds(),
        Run("train-ddddd", ["n1"], minute=40, namespace="other").succeeds(),
        Run("train-fffff", ["n1"], minute=60).succeeds(),
    ]
    load(store, [good.succeeds(), bad.fails(2, BUG), *others], tmp_path)
    found = comparison(store.database, UNRESTRICTED, bad.uid)
    assert found.last_good.uid == good.uid
    assert [(one.topic, one.where, one.name, one.before, one.after) for one in found.changes] == [
        ("image", "worker", "", good.worker_container["image"], "train:2"),
        ("digest", "launcher", "", "sha256:aaaa", "sha256:bbbb"),
        ("digest", "worker", "", "sha256:aaaa", "sha256:bbbb"),
        ("command", "worker", "", None, "-v"),
        ("environment", "worker", "BATCH", "32", "64"),
        ("environment", "worker", "GONE", "1", None),
        ("environment", "worker", "HF_TOKEN", None, "[redacted]"),
        ("resources", "worker", "limits.nvidia.com/gpu", "1", "2"),
        ("workers", "", "", "2", "3"),
        ("nodes", "", "", "n1", "n4, n3"),
    ]
    assert comparison(store.database, UNRESTRICTED, others[0].uid).last_good is None


async def test_the_same_name_or_the_same_generate_name_is_the_same_job(store, tmp_path):
    runs = [Run(name, ["n1"], minute=n * 10) for n, name in enumerate(["same", "same", "etlbcdfg", "etlx7k2p"])]
    for run in runs[2:]:
        run.manifest["metadata"]["generateName"] = "etl"
    load(
        store, [runs[0].succeeds().delete(), runs[1].fails(0, BUG), runs[2].succeeds(), runs[3].fails(0, BUG)], tmp_path
    )
    async with client_of(store) as client:
        for good, bad in (runs[:2], runs[2:]):
            found = (await client.get(f"/api/v1/jobs/ml-team/{bad.name}/changes")).json()
            assert (found["last_good"]["uid"], found["changes"]) == (good.uid, [])
        assert "No difference in image" in (await client.get("/jobs/ml-team/same")).text


@pytest.mark.parametrize(
    ("user", "mine"), [("oidc:Ann@example.org", ["a", "b"]), ("system:serviceaccount:team:bo", ["c"]), ("", [])]
)
async def test_my_jobs_are_those_whose_owner_label_names_me(store, user, mine):
    owners = {"a": "ann", "b": "ann_example.org", "c": "bo", "d": ""}
    jobs = [report(uid, labels={"rankwatch/owner": owner}) for uid, owner in owners.items()]
    Writer(store).reports(*jobs, report("e", namespace="other", labels={"rankwatch/owner": "stranger"}))
    async with client_of(store, Viewer(user, jobs=frozenset({"team"}))) as client:
        assert [job["uid"] for job in (await client.get("/api/v1/jobs?owner=@me")).json()["jobs"]] == mine
        page = (await client.get("/?owner=bo")).text
    assert ("My jobs" in page, 'value="bo" selected' in page, "stranger" in page) == (bool(user), True, False)

import gzip
import json
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.diagnosis.lint import lint
from dashboard.diagnosis.runtimes.launch import read_launch
from dashboard.kinds import member_from_name, placeholder_job
from dashboard.model.job import Job, as_manifest
from dashboard.model.objects import Meta, Pod
from dashboard.sources.decode import MalformedObject, decode_json, decode_mapping
from tests.support.manifests import LAUNCHER_MAIN, WORKER_MAIN, job_with, mpijob, template, trainjob, volcano_job

CASES = Path(__file__).parents[1] / "cases"
T, J, V = "training.kubeflow.org/", "jobset.sigs.k8s.io/", "volcano.sh/"
WORKER_LABELS = {T + "job-name": "fit", T + "job-role": "worker", T + "operator-name": "mpi-operator"}


def core(kind, name="x", **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def pod(labels=WORKER_LABELS, **fields):
    return core("Pod", **fields) | {"metadata": {"name": "p", "labels": dict(labels)}}


def case_objects():
    for path in CASES.glob("*/timeline.jsonl.gz"):
        rows = map(msgspec.json.decode, gzip.decompress(path.read_bytes()).splitlines())
        yield from (row["object"] for row in rows if "object" in row)
    for path in CASES.glob("*/snapshot/objects.*"):
        text = path.read_text()
        for document in [json.loads(text)] if path.suffix == ".json" else yaml.load_all(text, yaml.CSafeLoader):
            yield from document.get("items", [document])


def test_every_object_of_the_cases_survives_an_export():
    kinds = set()
    for resource in filter(None, map(decode_mapping, case_objects())):
        assert decode_mapping(as_manifest(resource)) == resource
        kinds.add(resource.kind)
    assert kinds >= {"MPIJob", "TrainJob", "Job", "Pod", "Event", "Node", "ConfigMap", "EndpointSlice", "Workload"}


def test_what_was_known_only_by_name_survives_an_export():
    sketch = Pod("v1", "Pod", Meta(name="fit-worker-0"), member=member_from_name("fit-worker-0"), sketch=True)
    for resource in (placeholder_job("ml", "fit"), sketch):
        assert decode_mapping(as_manifest(resource)) == resource


@pytest.mark.parametrize(
    ("labels", "member"),
    [
        (WORKER_LABELS, ("worker", "MPIJob")),
        ({"mpi-job-name": "fit", "mpi-job-role": "launcher"}, ("launcher", "MPIJob")),
        ({"mpi_job_name": "fit", "mpi_role_type": "worker"}, ("worker", "MPIJob")),
        (
            WORKER_LABELS
            | {T + "job-role": "master", T + "replica-type": "launcher", T + "operator-name": "mpijob-controller"},
            ("launcher", "MPIJob"),
        ),
        (WORKER_LABELS | {T + "operator-name": "pytorchjob-controller"}, ("worker", "PyTorchJob")),
        (WORKER_LABELS | {T + "operator-name": "tfjob-controller"}, None),
        ({J + "jobset-name": "fit", J + "replicatedjob-name": "node"}, ("worker", "TrainJob")),
        ({J + "jobset-name": "fit", J + "replicatedjob-name": "dataset-initializer"}, ("auxiliary", "JobSet")),
        ({V + "job-name": "fit", V + "task-spec": "mpimaster"}, ("launcher", "Job")),
        ({V + "job-name": "fit", V + "task-spec": "crew"}, ("worker", "Job")),
        ({"app": "fit"}, None),
    ],
)
def test_labels_give_a_pod_its_place(labels, member):
    decoded = decode_mapping(pod(labels))
    found = decoded and decoded.member
    assert (found and (found.job, found.role, found.job_kind)) == (member and ("fit", *member))


def test_a_volcano_pod_that_runs_mpirun_is_the_launcher_whatever_its_name():
    boss = pod({V + "job-name": "fit", V + "task-spec": "boss"}, **template(command=["sh", "-c", "mpiexec ./fit"]))
    assert decode_mapping(boss).member.role == "launcher"


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("my-worker-pool-launcher-x7k2p", ("my-worker-pool", "launcher")),
        ("fit-launcher", ("fit", "launcher")),
        ("fit-launcher-worker-12", ("fit-launcher", "worker")),
        ("fit-launcher-0-0-zv2cd", ("fit", "launcher")),
        ("fit-node-0-1-zv2cd", ("fit", "worker")),
        ("fit-mpimaster-0", ("fit", "launcher")),
        ("coredns-5d78c9869d-x7k2p", None),
    ],
)
def test_a_name_gives_a_pod_its_place(name, place):
    member = member_from_name(name)
    assert (member and (member.job, member.role)) == place


def test_both_event_apis_give_the_same_event():
    about, at = {"kind": "Pod", "name": "p"}, "2026-01-05T10:00:00Z"
    old = core("Event", involvedObject=about, message="m", count=3, firstTimestamp=at, lastTimestamp=at)
    new = core("Event", regarding=about, note="m", deprecatedCount=3, apiVersion="events.k8s.io/v1")
    new |= {"deprecatedFirstTimestamp": at, "deprecatedLastTimestamp": at}
    assert decode_mapping(new) == decode_mapping(old)
    assert decode_mapping(new).count == 3


def test_a_list_item_takes_its_type_from_the_caller():
    decoded = decode_json(b'{"metadata": {"name": "fit-launcher"}, "status": {"failed": 2}}', "batch/v1", "Job")
    assert (decoded.api_version, decoded.kind, decoded.status.failed) == ("batch/v1", "Job", 2)


def test_nulls_count_as_absent_and_times_become_utc():
    status = {"conditions": [None], "phase": None, "startTime": "2026-01-05T18:00:00+08:00"}
    decoded = decode_mapping(pod(status=status, **template(command=None, env=[{"name": "A", "value": None}])))
    assert decoded.spec.main.variable("A") == ""
    assert (decoded.status.start_time, decoded.status.start_time.tzinfo) == (datetime(2026, 1, 5, 10, tzinfo=UTC), UTC)


def test_a_heartbeat_is_no_news():
    def node(at):
        return core("Node", status={"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": at}]})

    assert decode_mapping(node("2026-01-05T10:00:00Z")) == decode_mapping(node("2026-01-05T10:05:00Z"))


def test_only_host_lists_are_kept_of_config_maps_and_nothing_of_secrets():
    data = {"worker.host": "fit-worker-0.fit", "VC_WORKER_NUM": "1"}
    assert decode_mapping(core("ConfigMap", "fit-svc", data=data)).data == {"worker.host": "fit-worker-0.fit"}
    assert decode_mapping(core("ConfigMap", "app", data={"db.host": "db"})) is None
    assert decode_mapping(core("Secret", data={"hostfile": "eA=="})) is None


def test_secrets_leave_jobs_pods_and_events():
    env = [
        {"name": "DB_PASSWORD", "value": "hunter2"},
        {"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "hub-login", "key": "token"}}},
    ]
    container = {"env": env, "command": ["fit", "--api-key"], "args": ["hunter2"]}
    annotations = {"kubectl.kubernetes.io/last-applied-configuration": "hunter2", "db": "pg://me:hunter2@db/x"}
    ended = {"state": {"terminated": {"message": "\x1b[31mpassword=hunter2"}}}
    job = job_with({"metadata.annotations": annotations} | {f"{WORKER_MAIN}.{k}": v for k, v in container.items()})
    worker = decode_mapping(pod(status={"containerStatuses": [ended]}, **template(**container)))
    event = decode_mapping(core("Event", message="pull of https://me:hunter2@example.com/fit failed"))
    for resource in (job, worker, event):
        assert "hunter2" not in repr(resource)
        assert decode_mapping(as_manifest(resource)) == resource
    assert "hub-login" in repr(job.manifest)


@pytest.mark.parametrize("env", [[{"name": "DB_PASSWORD", "value": 918273}], {"DB_PASSWORD": "918273"}])
def test_a_flaw_does_not_quote_a_secret(env):
    assert "918273" not in repr(job_with({f"{LAUNCHER_MAIN}.env": env}))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (pod(spec={"containers": "none"}), "spec.containers must be a list"),
        (pod(status={"startTime": "noon"}), "status.startTime must be an RFC 3339 time"),
        ({"apiVersion": "v1", "kind": "Pod"}, "no metadata.name"),
        (mpijob() | {"metadata": []}, "no metadata"),
        ({"kind": ["Pod"]}, "must be text"),
    ],
)
def test_a_malformed_object_is_named_with_its_cause(given, cause):
    with pytest.raises(MalformedObject, match=cause):
        decode_mapping(given)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4) | st.booleans(), inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=400)
@given(st.sampled_from([mpijob, lambda: mpijob("v1"), trainjob, volcano_job]), st.data(), VALUES)
def test_a_job_decodes_and_lints_whatever_its_spec_holds(make, data, value):
    manifest = make() | {"status": {"conditions": [{"type": "Running", "status": "True"}]}}
    inner = [*places(manifest["spec"]), *places(manifest["status"]), (manifest, "spec"), (manifest, "status")]
    node, key = inner[data.draw(st.integers(0, len(inner) - 1))]
    node[key] = value
    job = decode_mapping(manifest)
    assert isinstance(job, Job) or make is volcano_job
    if job:
        assert decode_mapping(as_manifest(job)) == job
        assert len(lint(job, read_launch(job))) >= len(job.flaws)

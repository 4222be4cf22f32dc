"""Whose a log is, which run it holds, and the layouts that it may come in."""

import json

import pytest

from dashboard.model.units import parse_time
from tests.support.saved import CASES, Read, write

POD = "a-launcher-x7k2p"


def stamped(*lines):
    """Each line is its second past 10:00 and its text."""
    return "".join(f"2026-01-05T10:00:{second:02}.000000001Z {text}\n" for second, text in lines)


def run(start, end=None):
    times = {"startedAt": f"2026-01-05T10:00:{start:02}Z"} | ({"finishedAt": f"2026-01-05T10:00:{end}Z"} if end else {})
    return {"terminated" if end else "running": times}


def launcher(name=POD, job="a", restarts=0, state=None, last=None, minute=0):
    labels = {"job-name": job, "job-role": "launcher", "operator-name": "mpi-operator"}
    status = {"name": "mpi", "restartCount": restarts, "state": state or run(0), "lastState": last or {}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": name,
            "namespace": "team",
            "uid": f"uid-{name}",
            "creationTimestamp": f"2026-01-05T09:{minute:02}:00Z",
            "labels": {f"training.kubeflow.org/{key}": value for key, value in labels.items()},
        },
        "spec": {"containers": [{"name": "mpi"}], "initContainers": [{"name": "fetch"}]},
        "status": {"containerStatuses": [status | {"containerID": "containerd://1"}]},
    }


FIRST, SECOND, THIRD = stamped((1, "one"), (9, "two")), stamped((21, "one"), (29, "two")), stamped((45, "one"))
BACK_OFF = {"waiting": {"reason": "CrashLoopBackOff"}}
RUNS = {
    "running": (run(20), run(0, 10), SECOND, FIRST, {2: FIRST, 3: SECOND}),
    "terminated": (run(20, 30), run(0, 10), SECOND, FIRST, {2: FIRST, 3: SECOND}),
    "backing off": (BACK_OFF, run(20, 30), SECOND, SECOND, {3: SECOND}),
    "backing off, only previous": (BACK_OFF, run(20, 30), None, SECOND, {3: SECOND}),
    "backing off, no stamps": (BACK_OFF, run(20, 30), "one\n", "one\n", {3: "one\n"}),
    "backing off, one cut by --tail": (BACK_OFF, run(20, 30), "two\n", "one\ntwo\n", {3: "one\ntwo\n"}),
    "backed off after the status was saved": (run(20, 30), run(0, 10), SECOND, SECOND, {3: SECOND}),
    "restarted after the status was saved": (BACK_OFF, run(20, 30), THIRD, SECOND, {3: SECOND, 4: THIRD}),
    "restarted after the log was saved": (run(20), run(0, 10), FIRST, None, {2: FIRST}),
    "running, with the same first words": (run(20), run(0, 10), "one\n", "one\n", {2: "one\n", 3: "one\n"}),
}


@pytest.mark.parametrize("name", RUNS)
def test_each_run_comes_once_under_its_own_number(tmp_path, name):
    state, last, current, previous, expected = RUNS[name]
    files = {
        "pod": launcher(restarts=3, state=state, last=last),
        f"{POD}.log": current,
        f"{POD}.previous.log": previous,
    }
    read = Read(write(tmp_path, {file: content for file, content in files.items() if content}))
    assert {restart: text for (_, restart), text in read.logs.items()} == expected
    assert [chunk.stream.restart for chunk in read.chunks] == sorted(expected)


def test_two_runs_with_no_objects_are_told_apart(tmp_path):
    read = Read(write(tmp_path, {f"{POD}.log": SECOND, f"{POD}.previous.log": FIRST}))
    assert read.logs == {(POD, 0): FIRST, (POD, 1): SECOND}
    assert read.states == {(POD, 0): "ended", (POD, 1): "following"}


def test_the_kubelets_apology_is_no_output():
    read = Read(CASES / "rank-killed-crashloop/snapshot")
    assert read.states["mnist-launcher-pt6pb", 0] == "unavailable"
    assert not any("unable to retrieve" in text for text in read.logs.values())


def test_an_empty_log_is_still_in_sight(tmp_path):
    assert Read(write(tmp_path, {"pod": launcher(), f"{POD}.log": ""})).states == {(POD, 0): "following"}


@pytest.mark.parametrize(
    ("name", "container"), [(f"{POD}.fetch.log", "fetch"), (f"{POD}.log", "mpi"), (f"{POD}.tuesday.txt", "mpi")]
)
def test_the_name_tells_the_container(tmp_path, name, container):
    [chunk] = Read(write(tmp_path, {"pod": launcher(), name: FIRST})).chunks
    assert (chunk.stream.container, chunk.stream.pod_uid) == (container, f"uid-{POD}")
    assert chunk.at == parse_time("2026-01-05T10:00:09Z")


@pytest.mark.parametrize("name", ["launcher.log", "a-launcher.log", "my-launcher.log", "crash.txt"])
def test_a_log_under_another_name_is_the_newest_launchers(tmp_path, name):
    pods = [launcher(minute=5), launcher("a-launcher-bcdfg", minute=1)]
    assert Read(write(tmp_path, {"pods": pods, name: FIRST})).logs == {(POD, 0): FIRST}


def test_among_several_jobs_the_host_names_decide(tmp_path):
    pods = [launcher(), launcher("b-launcher-bcdfg", "b")]
    read = Read(write(tmp_path, {"pods": pods, "one.log": "lost b-worker-3\n", "two.log": "no hosts\n"}))
    assert read.logs == {("b-launcher-bcdfg", 0): "lost b-worker-3\n"}
    assert ["two.log names no host" in warning for warning in read.warnings] == [True]


@pytest.mark.parametrize(
    ("name", "text", "job", "pod"),
    [
        ("out.log", "pool-worker-1 pool-worker-2 on big-lm-worker-0.big-lm.nlp.svc\n", "nlp/big-lm", "big-lm-launcher"),
        ("mpi-launcher.log", "on lm-worker-0.lm-worker.nlp.svc\n", "nlp/lm", "lm-launcher"),
        (
            "out.log",
            "Process name: [prterun-clips-launcher-1@0,0] on clips-launcher\n",
            "default/clips",
            "clips-launcher",
        ),
        (f"{POD}.log", "step 1\n", "default/a", POD),
        ("Tuesday Run.log", "step 1\n", "default/tuesday-run", "tuesday-run-launcher"),
    ],
)
def test_a_log_alone_brings_its_job(tmp_path, name, text, job, pod):
    placeholder, lines, _ = Read(write(tmp_path, {name: text})).all
    assert f"{placeholder.object.metadata.namespace}/{placeholder.object.metadata.name}" == job
    assert (lines.stream.pod, lines.stream.job, lines.stamped) == (pod, job.partition("/")[2], False)


def test_workers_logs_join_the_job_of_a_launchers_log(tmp_path):
    read = Read(write(tmp_path, {"a-worker-0.log": "listening\n", "launcher.log": "a-worker-0.a.team.svc is up\n"}))
    assert [(job.metadata.namespace, job.metadata.name) for job in read.objects("MPIJob")] == [("team", "a")]
    assert {(c.stream.namespace, c.stream.pod) for c in read.chunks} == {("team", "a-worker-0"), ("team", "a-launcher")}


def test_the_log_of_a_pod_in_no_job_is_left_out(tmp_path):
    other = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}
    read = Read(write(tmp_path, {"pods": [launcher(), other], "web.log": "Segmentation fault\n"}))
    assert (read.logs, len(read.warnings)) == ({}, 1)


@pytest.mark.parametrize("copy", [FIRST, stamped((9, "two")), "one\ntwo\n"])
def test_a_second_copy_doubles_no_line(tmp_path, copy):
    read = Read(write(tmp_path, {"pod": launcher(), f"{POD}.log": FIRST, "launcher.log": copy}))
    assert (read.logs, read.warnings) == ({(POD, 0): FIRST}, [])


def test_stdout_and_stderr_saved_apart_are_both_read(tmp_path):
    read = Read(write(tmp_path, {"pod": launcher(), "stdout.log": "step 1\nstep 2\n", "stderr.log": "boom\n"}))
    assert read.logs == {(POD, 0): "step 1\nstep 2\nboom\n"}


def test_lines_after_the_time_asked_for_are_left_out(tmp_path):
    read = Read(write(tmp_path, {f"{POD}.log": FIRST}), until="2026-01-05T11:00:05+01:00")
    assert (read.logs, read.states) == ({(POD, 0): stamped((1, "one"))}, {(POD, 0): "following"})


def test_secrets_and_colours_go_no_further(tmp_path):
    [text] = Read(write(tmp_path, {f"{POD}.log": "\x1b[31mpassword=hunter2hunter2\x1b[0m\n"})).logs.values()
    assert text == "password=[redacted]\n"


MIXED = [(POD, "mpi", 1, "one"), ("a-worker-0", "w", 2, "listening"), (POD, "mpi", 9, "two")]
LAYOUTS = {
    "prefix": lambda pod, container, line: f"[pod/{pod}/{container}] {line}",
    "stern": lambda pod, container, line: f"\x1b[96m{pod}\x1b[0m \x1b[36m{container}\x1b[0m {line}",
    "stern -A": lambda pod, container, line: f"default {pod} {container} {line}",
    "stern -o json": lambda pod, container, line: (
        json.dumps({"message": line[:-1], "namespace": "default", "podName": pod, "containerName": container}) + "\n"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lines_of_several_pods_are_sorted_out(tmp_path, layout):
    text = "".join(LAYOUTS[layout](pod, container, stamped(line)) for pod, container, *line in MIXED)
    read = Read(write(tmp_path, {"all.txt": text}))
    assert read.logs == {(POD, 0): FIRST, ("a-worker-0", 0): stamped((2, "listening"))}


def test_stern_announces_each_run(tmp_path):
    text = f"+ {POD} › mpi\n{POD} mpi one\n- {POD} › mpi\n+ {POD} › mpi\n{POD} mpi again\n"
    read = Read(write(tmp_path, {"pod": launcher(restarts=4), "stern.txt": text}))
    assert read.logs == {(POD, 3): "one\n", (POD, 4): "again\n"}


def test_node_side_files_are_joined_across_pieces_and_rotations(tmp_path):
    folder = f"team_{POD}_0b0e9a3c-8f0e-4c57-9d3e-2d5f0a1b7c11/mpi"
    rotated = stamped((1, "stdout P o"), (2, "stderr F warning"), (3, "stdout F ne"))
    files = {f"{folder}/2.log": stamped((9, "stderr F two")), f"{folder}/2.log.20260105-100005": rotated}
    read = Read(write(tmp_path, files))
    assert read.logs == {(POD, 2): stamped((2, "warning"), (1, "one"), (9, "two"))}
    assert read.chunks[0].stream.namespace == "team"


def test_dockers_json_file(tmp_path):
    rows = [{"log": text, "stream": "stdout", "time": stamped((s, ""))[:-2]} for s, text in [(1, "o"), (2, "ne\n")]]
    text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    read = Read(write(tmp_path, {f"{POD}_team_mpi-{'0' * 64}.log": text}))
    assert read.logs == {(POD, 0): stamped((1, "one"))}

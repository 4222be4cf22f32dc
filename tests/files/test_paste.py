import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.model.errors import UserError
from dashboard.model.units import parse_time
from tests.support.saved import CASES, Read, write

NOW = "2026-06-09T10:15:00Z"
PASTE = (CASES / "written-paste-signal-9-dmesg/snapshot/paste.txt").read_text()
LOG = PASTE[PASTE.index("Warning: Permanently") : PASTE.index("\nAnd on the node")]
TABLE = PASTE[PASTE.index("NAME ") : PASTE.index("user@desk:~$ kubectl logs")]
DMESG = PASTE[PASTE.index("[Tue Jun") : PASTE.rindex("root@cpu-07")]
LAUNCHER = "embed-launcher-t7c2x"
DESCRIBE = """\
Name:             embed-worker-2
Namespace:        search
Priority:         0
Service Account:  default
Node:             cpu-07/10.0.0.7
Start Time:       Tue, 09 Jun 2026 12:01:00 +0200
Labels:           training.kubeflow.org/job-name=embed
                  training.kubeflow.org/job-role=worker
                  training.kubeflow.org/operator-name=mpi-operator
Status:           Failed
Containers:
  worker:
    Image:         example.invalid/embed:3
    Command:
      /usr/sbin/sshd
      -De
    State:          Terminated
      Reason:       OOMKilled
      Exit Code:    137
      Started:      Tue, 09 Jun 2026 12:01:05 +0200
      Finished:     Tue, 09 Jun 2026 12:13:46 +0200
    Ready:          False
    Restart Count:  0
    Limits:
      memory:          8Gi
      nvidia.com/gpu:  2
    Environment:
      HF_TOKEN:  hunter2hunter2
Conditions:
  Type              Status
  Ready             False
QoS Class:                   Burstable
Node-Selectors:              <none>
Tolerations:                 node.kubernetes.io/not-ready:NoExecute op=Exists for 300s
Events:
  Type     Reason     Age                From               Message
  ----     ------     ----               ----               -------
  Normal   Scheduled  14m                default-scheduler  Successfully assigned search/embed-worker-2 to cpu-07
  Warning  Unhealthy  2m (x5 over 3m1s)  kubelet            Readiness probe failed: connection refused
"""


@pytest.fixture
def read(tmp_path):
    return lambda text, until=NOW: Read(write(tmp_path, {"report.txt": text}), until=until)


REPORTS = {
    "prompts": PASTE,
    "bare prompts": PASTE.replace("user@desk:~$", "$"),
    "powershell": PASTE.replace("user@desk:~$", r"PS C:\Users\me>"),
    "no prompt": PASTE.replace("user@desk:~$ ", ""),
    "indented": textwrap.indent(PASTE, "    "),
    "no commands": f"Hi, my job has a Segmentation fault, I think.\n\n{TABLE}\nThe log:\n{LOG}\n{DMESG}\nThanks!\n",
    "run together": TABLE + LOG + DMESG,
    "markdown": (
        f"### What happened\nIt dies.\n\n```\n{TABLE}```\nThe code:\n```python\nraise MemoryError\n```\n"
        f"`kubectl logs {LAUNCHER}` says:\n```text\n{LOG}```\nMaybe a segfault?\n```\n{DMESG}```\n"
    ),
}


@pytest.mark.parametrize("style", REPORTS)
def test_a_report_gives_its_pods_its_log_and_the_kernels_lines_but_no_prose(read, style):
    found = read(REPORTS[style])
    assert found.logs == {(LAUNCHER, 3): LOG}
    assert [line for kernel in found.kernel for line in kernel.lines] == DMESG.splitlines()
    assert [(pod.metadata.namespace, pod.member.role) for pod in found.objects("Pod")] == [
        ("search", role) for role in ("launcher", "worker", "worker", "worker")
    ]
    assert found.warnings == []


def test_the_prompt_names_the_node_and_ages_count_back_from_the_time_asked_for(read):
    found = read(PASTE)
    pod = found.pod(LAUNCHER)
    assert (found.kernel[0].node, pod.spec.node_name, pod.sketch) == ("cpu-07", "cpu-01", True)
    assert pod.metadata.creation_timestamp == parse_time("2026-06-09T10:01:00Z")
    assert pod.main_status.last_state.terminated.finished_at == parse_time("2026-06-09T10:14:39Z")
    assert read(PASTE, until=None).pod(LAUNCHER).metadata.creation_timestamp is None


@pytest.mark.parametrize(
    ("word", "phase", "where"),
    [
        ("ImagePullBackOff", "Pending", lambda pod: pod.main_status.state.waiting.reason),
        ("CrashLoopBackOff", "Running", lambda pod: pod.main_status.state.waiting.reason),
        ("OOMKilled", "Failed", lambda pod: pod.main_status.state.terminated.reason),
        ("Completed", "Succeeded", lambda pod: pod.main_status.state.terminated.reason),
        ("Evicted", "Failed", lambda pod: pod.status.reason),
        ("Pending", "Pending", lambda pod: pod.status.phase),
        ("Init:0/1", "Pending", lambda pod: pod.main_status.state.waiting.reason),
        ("Init:Error", "Pending", lambda pod: "Init:" + pod.status.init_container_statuses[0].state.terminated.reason),
    ],
)
def test_a_status_word_goes_where_the_api_has_it(read, word, phase, where):
    found = read(
        f"NAMESPACE NAME READY STATUS RESTARTS AGE\nml a-worker-0 0/1 {word} 0 3h5m\nml web 1/1 Running 0 9d\n"
    )
    [pod] = found.objects("Pod")
    assert (pod.metadata.namespace, pod.status.phase, where(pod), found.logs) == ("ml", phase, word, {})


def test_describe_tells_more_than_the_table(read):
    found = read(TABLE + DESCRIBE + LOG)
    pod = found.pod("embed-worker-2")
    ended = pod.main_status.state.terminated
    assert (ended.reason, ended.exit_code, ended.finished_at) == ("OOMKilled", 137, parse_time("2026-06-09T10:13:46Z"))
    assert pod.spec.main.resources.limits == {"memory": "8Gi", "nvidia.com/gpu": "2"}
    assert (pod.spec.main.command, pod.spec.main.variable("HF_TOKEN")) == (("/usr/sbin/sshd", "-De"), "[redacted]")
    _, event = found.objects("Event")
    assert (event.involved_object.name, event.reason, event.count) == ("embed-worker-2", "Unhealthy", 5)
    assert (event.message, event.first_at) == (
        "Readiness probe failed: connection refused",
        parse_time("2026-06-09T10:11:59Z"),
    )
    assert (len(found.objects("Pod")), found.logs) == (4, {(LAUNCHER, 3): LOG})


def test_events_alone_belong_to_the_pod_in_trouble(read):
    table = (
        "a-launcher-x7k2p 0/1 CrashLoopBackOff 2 5m\na-worker-0 1/1 Running 0 5m\na-worker-1 0/1 ErrImagePull 0 5m\n"
    )
    [event] = read(table + 'Events:\n  Warning  Failed  4m  kubelet  Failed to pull image "x"\n').objects("Event")
    assert event.involved_object.name == "a-worker-1"


def test_a_table_of_events_names_its_objects(read):
    found = read(
        "$ kubectl -n ml get events\nLAST SEEN   TYPE      REASON   OBJECT   MESSAGE\n"
        "5m   Warning   MPIJobFailed   mpijob/a   worker pod created failed: exceeded quota\n"
        "9s (x3 over 1m)   Warning   SystemOOM   Node/gpu-1   System OOM encountered\n"
    )
    about = [
        (e.involved_object.kind, e.involved_object.namespace, e.involved_object.name) for e in found.objects("Event")
    ]
    assert about == [("MPIJob", "ml", "a"), ("Node", "", "gpu-1")]
    assert [job.metadata.name for job in found.objects("MPIJob")] == ["a"]


def test_commands_tell_whose_log_follows(read):
    found = read(
        f"$ kubectl logs -p {LAUNCHER} -n search\nbefore\n$ kubectl logs pod/{LAUNCHER}\nafter\n"
        "$ kubectl logs embed-worker-0 -c istio-proxy --tail 5\nproxy\n$ kubectl version\nClient Version: v1.34.0\n"
    )
    assert found.logs == {(LAUNCHER, 0): "before\n", (LAUNCHER, 1): "after\n", ("embed-worker-0", 0): "proxy\n"}
    assert {(chunk.stream.namespace, chunk.stream.container) for chunk in found.chunks} == {
        ("search", ""),
        ("search", "istio-proxy"),
    }


@pytest.mark.parametrize(
    "frame", ["My manifest:\n```yaml\n{}```\n```\n{}```\n", "$ cat job.yaml\n{}$ kubectl logs job/x\n{}"]
)
def test_a_pasted_manifest_is_read_as_objects(read, frame):
    snapshot = CASES / "seed-ssh-permission-denied/snapshot"
    log, objects = sorted(snapshot.iterdir())
    found, plain = read(frame.format(objects.read_text(), log.read_text()), until=None), Read(snapshot)
    assert (found.changes, found.logs) == (plain.changes, plain.logs)


def test_dmesg_in_a_file_of_its_own(tmp_path):
    line = "Jun  9 10:13:46 cpu-07 kernel: Memory cgroup out of memory: Killed process 7 (python3)"
    found = Read(write(tmp_path, {"launcher.log": LOG, "node.txt": line}))
    assert ([(k.node, k.lines) for k in found.kernel], list(found.logs.values())) == ([("cpu-07", (line,))], [LOG])


@given(st.lists(st.sampled_from((REPORTS["markdown"] + PASTE + DESCRIBE).splitlines()), max_size=25))
def test_any_jumble_of_a_reports_lines_is_read_or_refused_in_one_line(tmp_path_factory, lines):
    try:
        found = Read(write(tmp_path_factory.mktemp("jumble"), {"report": "\n".join(lines)}), until=NOW)
    except UserError as error:
        assert "\n" not in str(error)
    else:
        given_lines = {line.strip() for line in lines} | {""}
        logged = {
            line.strip() for text in found.logs.values() for line in text.splitlines() if "[redacted]" not in line
        }
        assert logged <= given_lines


def test_parts_of_a_log_stay_in_order(read):
    found = read(f"It starts:\n```\nstep 1\n```\nand then we get:\n```\n{LOG}```\n")
    assert list(found.logs.values()) == ["step 1\n" + LOG]

"""The script itself, under real shells, over real processes and over cgroup files laid out as the kernel's."""

import shutil
import sys
from urllib.parse import quote_plus

import psutil
import pytest
from ephemeral_port_reserve import reserve

from dashboard.model.samples import Gpu, Memory, RasReport
from dashboard.sources.probe.script import COMMAND
from tests.support.cluster import wait_for
from tests.support.container import Container

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the script reads Linux's /proc")

MIB = 2**20
READY = "print(flush=True)\n"
SLEEP = READY + "import time; time.sleep(600)"
V1 = {
    "memory.limit_in_bytes": f"{200 * MIB}\n",
    "memory.usage_in_bytes": f"{150 * MIB}\n",
    "memory.max_usage_in_bytes": f"{200 * MIB}\n",
    "memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n",
    "memory.stat": f"inactive_file 1\nactive_file 1\ntotal_inactive_file {30 * MIB}\ntotal_active_file {20 * MIB}\n",
}
V2 = {
    "memory.max": f"{200 * MIB}\n",
    "memory.current": f"{150 * MIB}\n",
    "memory.peak": f"{200 * MIB}\n",
    "memory.events": "low 0\nhigh 0\nmax 41\noom 5\noom_kill 2\noom_group_kill 0\n",
    "memory.stat": f"anon {100 * MIB}\ninactive_file {30 * MIB}\nactive_file {20 * MIB}\n",
}


def within(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.fixture(
    params=[
        pytest.param(["dash"], marks=pytest.mark.tool("dash"), id="dash"),
        pytest.param(["busybox", "sh"], marks=pytest.mark.tool("busybox"), id="busybox"),
        pytest.param(["bash", "--posix"], marks=pytest.mark.tool("bash"), id="bash"),
    ]
)
def container(request, tmp_path):
    with Container(tmp_path, request.param) as made:
        yield made


def asleep(container, code=SLEEP, **variables):
    process = container.start(sys.executable, "-c", code, **variables)
    wait_for(lambda: process.status() == psutil.STATUS_SLEEPING)
    return process


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("4:memory:/kubepods/pod1/c1\n", within("cgroup/memory", V1)),
        ("0::/\n", within("cgroup", V2)),
        ("0::/kubepods/c1\n", within("cgroup/kubepods/c1", V2) | {"cgroup/memory.stat": "active_file 7\n"}),
        (
            "5:cpu,cpuacct:/other\n4:memory:/kubepods/c1\n0::/\n",
            within("cgroup/memory/kubepods/c1", V1) | within("cgroup/memory", dict.fromkeys(V1, "9\n")),
        ),
    ],
    ids=["v1", "v2", "v2-privileged", "v1-privileged"],
)
def test_memory_is_read_from_the_containers_own_cgroup(container, own, files):
    container.write({"proc/self/cgroup": own, **files})
    assert container.probe().memory == Memory(100 * MIB, 200 * MIB, 200 * MIB, oom_kills=2)


@pytest.mark.parametrize(
    "files",
    [
        {
            "cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
            "cgroup/memory/memory.usage_in_bytes": "4096\n",
            "cgroup/memory/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\n",
        },
        {"cgroup/memory.max": "max\n", "cgroup/memory.current": "4096\n"},
    ],
    ids=["v1", "v2"],
)
def test_no_limit_and_an_old_kernels_missing_counter_are_unknown_not_zero(container, files):
    container.write(files)
    assert container.probe().memory == Memory(used_bytes=4096)


def test_spinning_sleeping_and_stopped_ranks_are_told_apart(container):
    spinner = container.start(sys.executable, "-c", READY + "while True: pass", PMIX_RANK="0")
    sleeper = asleep(container, PMI_RANK="1")
    stopped = asleep(container, OMPI_COMM_WORLD_RANK="2", PMIX_RANK="7")
    stopped.suspend()
    wait_for(lambda: stopped.status() == psutil.STATUS_STOPPED)
    ranks = container.probe().ranks
    assert [(entry.rank, entry.pid, entry.states) for entry in ranks] == [
        (0, spinner.pid, "RR"),
        (1, sleeper.pid, "SS"),
        (2, stopped.pid, "TT"),
    ]
    assert ranks[0].cpu_seconds > 0
    assert ranks[1].cpu_cores == 0
    assert ranks[1].memory_bytes > MIB


def test_a_wrapper_shell_and_forked_helpers_count_as_one_rank(container):
    program = "import os, time\nif os.fork() and os.fork(): print(flush=True)\ntime.sleep(600)"
    shell = container.start("sh", "-c", '"$0" -c "$1"; true', sys.executable, program, PMI_RANK="3")
    wait_for(lambda: all(child.status() == psutil.STATUS_SLEEPING for child in shell.children(recursive=True)))
    (rank,) = container.probe().ranks
    assert (rank.rank, rank.pid, rank.processes, rank.wrapper) == (3, shell.children()[0].pid, 4, False)


def test_nothing_but_the_rank_variables_leaves_an_environment(container):
    asleep(container, PMIX_RANK="1", HF_TOKEN="hunter2", RANK="5")
    asleep(container, RANK="6", MY_PMI_RANK="7", NOTE="hunter2\nPMI_RANK=8", PMI_RANK="9; echo hunter2")
    output = container.output()
    assert b"hunter2" not in output
    assert [line.split()[2] for line in output.splitlines() if line.startswith(b"rank ")] == [
        b"PMIX_RANK=1",
        b"RANK=5",
        b"RANK=6",
    ]


def test_torchruns_children_are_the_ranks_and_torchrun_itself_is_none(container):
    asleep(container, OMPI_COMM_WORLD_RANK="1", RANK="1")
    for rank in ("2", "3"):
        asleep(container, OMPI_COMM_WORLD_RANK="1", RANK=rank, LOCAL_RANK="0", TORCHELASTIC_RESTART_COUNT="0")
    sample = container.probe()
    assert (sample.numbering, [entry.rank for entry in sample.ranks]) == ("torch", [2, 3])


def test_a_rank_that_sleeps_on_a_lock_waits_and_one_on_a_timer_does_not(container):
    asleep(container, READY + "import threading; threading.Event().wait()", PMI_RANK="0")
    asleep(container, PMI_RANK="1")
    assert [entry.waiting for entry in container.probe().ranks] == [1, 0]


@pytest.mark.tool("bash")
@pytest.mark.parametrize(("variables", "reports"), [({"PMI_RANK": "0"}, [RasReport("dead", "10.0.0.7", 41)]), ({}, [])])
def test_ras_is_asked_only_if_a_rank_listens_for_it(container, variables, reports):
    container.ras_port = reserve()
    serve = f"""import socket
server = socket.create_server(("127.0.0.1", {container.ras_port}))
print(flush=True)
with server.accept()[0] as client, client.makefile() as asked:
    assert [asked.readline(), asked.readline()] == ["timeout 2\\n", "verbose status\\n"]
    client.sendall(b"OK\\nDEAD\\n  Process 41 on node 10.0.0.7 managing GPU 1\\n")
"""
    asleep(container, serve, **variables)
    asleep(container, PMI_RANK="1")
    assert container.probe().ras == reports


def test_the_containers_environment_steers_nothing(container):
    container.write(within("cgroup", V2) | within("other", {"memory.max": "1\n"}))
    asleep(container, PMI_RANK="0")
    elsewhere = str(container.root / "other")
    sample = container.probe(cgroups=elsewhere, proc=elsewhere, own2="/../other", pids="1", number="5", IFS="m")
    assert sample.memory.limit_bytes == 200 * MIB
    assert [entry.rank for entry in sample.ranks] == [0]


def test_an_odd_process_name_does_not_shift_the_fields(container):
    asleep(container, "open('/proc/self/comm', 'w').write('a) R * <b>')\n" + SLEEP, PMI_RANK="0")
    (rank,) = container.probe().ranks
    assert (rank.states, rank.name) == ("SS", "a? R ? ?b?")


def test_processes_of_another_container_are_passed_over(container):
    asleep(container, PMI_RANK="0")
    container.write({"proc/self/cgroup": "0::/kubepods/another\n"})
    assert container.probe().ranks == []


def test_sshd_listens_only_on_its_own_sockets(container):
    assert container.probe().sshd_ports == []
    code = "import socket; s = socket.create_server(('127.0.0.1', 0)); open('/proc/self/comm', 'w').write('sshd')\n"
    sshd = asleep(container, code + SLEEP)
    assert container.probe().sshd_ports == [sshd.net_connections()[0].laddr.port]


def test_gpus_are_read_when_nvidia_smi_is_there(container):
    container.install("nvidia-smi", "echo '0, 97, 1024, 81920'; echo '1, [N/A], 2, 81920'")
    assert container.probe().gpus == [Gpu(0, 97, 1024 * MIB, 81920 * MIB), Gpu(1, None, 2 * MIB, 81920 * MIB)]


@pytest.mark.tool("dash")
def test_an_image_without_the_small_tools_still_gives_its_memory(tmp_path):
    container = Container(tmp_path, ["dash"])
    container.write(within("cgroup", V2))
    sample = container.probe(PATH="/nowhere")
    assert (sample.problem, sample.memory.oom_kills) == ("its image lacks tr, grep or sleep", 2)


@pytest.mark.tool("py-spy")
def test_like_python_stacks_are_grouped(tmp_path):
    # Yama lets only ancestors read a process, unless the process says otherwise: PR_SET_PTRACER, to anyone.
    code = "import ctypes, time\nctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)\n"
    with Container(tmp_path) as container:
        (tmp_path / "bin/py-spy").symlink_to(shutil.which("py-spy"))
        for rank, function in enumerate(["all_reduce", "load_batch", "all_reduce"]):
            program = f"{code}def {function}(): print(flush=True); time.sleep(600)\n{function}()"
            asleep(container, program, PMI_RANK=str(rank))
        stacks = wait_for(lambda: (found := container.probe().stacks) and len(found[0].ranks) == 2 and found)
    assert [(stack.ranks, stack.frames[0].split()[0]) for stack in stacks] == [
        ([0, 2], "all_reduce"),
        ([1], "load_batch"),
    ]


def test_the_command_fits_in_a_url_that_proxies_accept():
    assert len(quote_plus(COMMAND[2])) < 7000

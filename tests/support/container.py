"""A stand-in for a container's /proc and /sys/fs/cgroup, in which the probe's script sees only a test's processes.

The script has no input, so its paths and its port are changed in a copy of its text.
"""

import os
import shutil
import signal
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import psutil

from dashboard.model.samples import ProbeSample
from dashboard.sources.probe.parse import parse_output
from dashboard.sources.probe.script import COMMAND

BLANK = ProbeSample(datetime(2026, 1, 5, 10, tzinfo=UTC), "ml", "train-worker-0", "uid-0")


class Container:
    def __init__(self, root: Path, shell=("sh",)):
        self.root, self.shell = root, list(shell)
        self.ras_port = 28028
        self.started: list[subprocess.Popen] = []
        for folder in ("proc/self", "cgroup", "bin"):
            (root / folder).mkdir(parents=True)
        for name in ("uptime", "net"):
            (root / "proc" / name).symlink_to(f"/proc/{name}")
        self.write({"proc/self/cgroup": Path("/proc/self/cgroup").read_text()})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def install(self, program, script):
        self.write({f"bin/{program}": f"#!/bin/sh\n{script}\n"})
        (self.root / "bin" / program).chmod(0o755)

    def start(self, *command, **variables):
        """Each in a session of its own, as under Hydra. The command prints a line when it is ready."""
        process = subprocess.Popen(
            command, env={"PATH": os.defpath, **variables}, stdout=subprocess.PIPE, start_new_session=True
        )
        self.started.append(process)
        with process.stdout:
            assert process.stdout.readline()
        leader = psutil.Process(process.pid)
        for member in (leader, *leader.children(recursive=True)):
            (self.root / "proc" / str(member.pid)).symlink_to(f"/proc/{member.pid}")
        return leader

    def script(self):
        text = COMMAND[2]
        for line, folder in (("proc=/proc", "proc"), ("cgroups=/sys/fs/cgroup", "cgroup")):
            assert text.count(line + "\n") == 1
            text = text.replace(line + "\n", f"{line.split('=')[0]}={self.root / folder}\n")
        return text.replace("28028", str(self.ras_port)).replace(":6D7C", f":{self.ras_port:04X}")

    def output(self, **variables) -> bytes:
        command = [shutil.which(self.shell[0]), *self.shell[1:], "-c", self.script()]
        environment = {"PATH": f"{self.root / 'bin'}:{os.defpath}", **variables}
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True, timeout=120).stdout

    def probe(self, **variables) -> ProbeSample:
        return parse_output(self.output(**variables), BLANK)

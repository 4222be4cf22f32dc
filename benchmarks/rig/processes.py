"""Runs programs, and reads their time and memory from outside."""

import contextlib
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import httpx
import psutil
from ephemeral_port_reserve import reserve

from benchmarks.figures import Answer, Cost, check, p95, settle
from benchmarks.rig.releases import Release
from tests.support.server import environment

Command = Sequence[str | Path]


class Process:
    def __init__(self, popen: subprocess.Popen[bytes]) -> None:
        self.popen, self.launched = popen, time.monotonic()
        self._usage = psutil.Process(popen.pid)

    @property
    def megabytes(self) -> float:
        return self._usage.memory_info().rss / 1e6

    @property
    def peak_megabytes(self) -> float:
        """0 once it has ended. The peak that `wait4` gives will not do: it is never below the parent's size."""
        found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.popen.pid}/status").read_text())
        return int(found[1]) * 1024 / 1e6 if found else 0

    def cores_over(self, seconds: float) -> float:
        """The share of one core that it uses in the next seconds."""
        before, began = sum(self._usage.cpu_times()[:2]), time.monotonic()
        time.sleep(seconds)
        return (sum(self._usage.cpu_times()[:2]) - before) / (time.monotonic() - began)


@contextlib.contextmanager
def running(command: Command, stdout: IO[bytes] | int | None = None) -> Iterator[Process]:
    """With a home of its own, so that it sees nobody's kubeconfig, settings or history."""
    with tempfile.TemporaryDirectory(prefix="rankwatch-benchmark-") as home:
        env = environment(home) | {"HOME": home}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # As installed, rankwatch does not compile itself at each start.
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, env=env) as popen:
            try:
                yield Process(popen)
            finally:
                popen.kill()


def run_command(command: Command) -> tuple[Cost, bytes]:
    """To its end. Gives what it printed too."""
    with tempfile.TemporaryFile() as output:
        began, peak = time.monotonic(), 0.0
        with running(command, output) as process:
            while process.popen.poll() is None:
                peak = max(peak, process.peak_megabytes)
                time.sleep(0.005)
            cost = Cost(time.monotonic() - began, peak)
        check(f"exit status of {command[0]}", process.popen.returncode, 0)
        output.seek(0)
        return cost, output.read()


def median(costs: Sequence[Cost]) -> Cost:
    """The middle time, with the highest peak."""
    return Cost(sorted(cost.seconds for cost in costs)[len(costs) // 2], max(cost.megabytes for cost in costs))


class Server:
    def __init__(self, process: Process, http: httpx.Client) -> None:
        self.process, self.http, self.url = process, http, str(http.base_url)
        self.launched = process.launched
        self.credentials: dict[str, str] = {}

    def sign_in(self, token: str) -> None:
        self.credentials = {"Authorization": f"Bearer {token}"}
        self.http.headers.update(self.credentials)

    def stop(self) -> None:
        self.process.popen.terminate()
        check("exit status of the server", self.process.popen.wait(60), 0)

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((self.http.base_url.host, self.http.base_url.port)) == 0

    def time_page(self, path: str, must_show: str, requests: int = 40) -> Answer:
        waits = []
        for _ in range(requests):
            began = time.monotonic()
            answer = self.http.get(path).raise_for_status()
            waits.append(time.monotonic() - began)
        check(f"{path} shows {must_show!r}", must_show in answer.text, True)
        return Answer(p95(waits), len(answer.content) / 1000)

    def is_ready(self) -> bool:
        check("exit status of the server", self.process.popen.poll(), None)
        try:
            return self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def json(self, path: str, **query: str | int) -> Any:
        return self.http.get(path, params=query).raise_for_status().json()

    def metric(self, name: str) -> float:
        """Summed over the series that begin so."""
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name))

    def await_lines(self, printed: int) -> None:
        settle("lines read", lambda: self.metric("rankwatch_log_lines_total"), printed)


@contextlib.contextmanager
def starting(release: Release, *flags: object) -> Iterator[Server]:
    """`rankwatch serve`, just launched."""
    port = reserve()
    with (
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False, verify=False) as http,
        running(release.command("serve", "--port", port, "--log-level", "warning", *flags)) as process,
    ):
        yield Server(process, http)


@contextlib.contextmanager
def serving(release: Release, *flags: object) -> Iterator[Server]:
    with starting(release, *flags) as server:
        settle("ready", server.is_ready, True, every=0.1)
        yield server

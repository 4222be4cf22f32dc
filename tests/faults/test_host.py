"""The server's own disk fills up, or its browsers stop reading."""

import contextlib
import errno
import resource
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.faults.scenario import Scenario
from tests.faults.training import PATIENCE
from tests.support.apiserver import TOOLS
from tests.support.cluster import wait_for

pytestmark = [pytest.mark.tool(tool) for tool in TOOLS]


class SmallDisk:
    """A tmpfs of its own where this user may mount one. Elsewhere a limit on file sizes makes every write fail."""

    def __init__(self, folder):
        self.folder = folder
        mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]
        self.mounted = subprocess.run(mount, capture_output=True, check=False).returncode == 0

    def close(self):
        if self.mounted:
            subprocess.run(["umount", self.folder], check=True)

    @contextlib.contextmanager
    def full(self, pid):
        if self.mounted:
            with (self.folder / "ballast").open("wb", buffering=0) as ballast, pytest.raises(OSError) as refusal:
                while True:
                    ballast.write(bytes(4096))
            assert refusal.value.errno == errno.ENOSPC
            yield
            (self.folder / "ballast").unlink()
        else:
            limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
            yield
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def disk(tmp_path):
    with contextlib.closing(SmallDisk(tmp_path)) as small:
        yield small


def test_a_full_disk(disk, cluster, kubelet, receiver):
    with Scenario(cluster, kubelet, receiver, "--database", disk.folder / "history.db") as scenario:
        server, steady = scenario.server, scenario.steady
        committed = steady.on(server).lines
        with disk.full(server.process.pid):
            # More than the server holds in memory, so that it has to stop reading.
            steady.print(*(f"batch {number} {'.' * 100}" for number in range(5000)))
            wait_for(lambda: "rankwatch_store_failing 1" in server.get("/metrics").text, PATIENCE)
            scenario.play()
            assert "Nothing new is stored" in server.get("/").text
            assert server.get(f"/jobs/{scenario.namespace}/steady").is_success
            assert steady.on(server).lines[: len(committed)] == committed
        scenario.check()
        assert "rankwatch_store_failing 0" in server.get("/metrics").text


@contextlib.contextmanager
def never_reading(server, path):
    address = urlsplit(server.url)
    with socket.socket() as browser:
        browser.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        browser.settimeout(PATIENCE)
        browser.connect((address.hostname, address.port))
        browser.sendall(f"GET {path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        assert browser.recv(12) == b"HTTP/1.1 200"
        yield


def test_browsers_that_never_read(cluster, kubelet, receiver):
    """There are more of them than the server has threads or database connections."""
    with Scenario(cluster, kubelet, receiver) as scenario, contextlib.ExitStack() as browsers:
        server, wordy = scenario.server, scenario.train("wordy")
        # Changes are too small to fill a socket's buffers in the time of a test. This log is not.
        wordy.print(*(f"batch {number} {'. ' * 2000}" for number in range(1200)))
        download = wordy.on(server).catch_up().path + "/logs/download"
        for path in ("/changes", download) * 50:
            browsers.enter_context(never_reading(server, path))
        scenario.play()
        scenario.check()
        assert server.stop() == 0

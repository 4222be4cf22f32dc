"""`rankwatch serve` as a real process on a free loopback port."""

import contextlib
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.cluster import wait_for
from tests.support.forked import Forked


def environment(home):
    """With no settings, history or kubeconfig of whoever runs the tests. Servers ask for no sign-in."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RANKWATCH_", "KUBE"))}
    folders = {"XDG_DATA_HOME": str(home), "XDG_STATE_HOME": str(Path(home, "state"))}
    return {**inherited, **folders, "KUBECONFIG": str(Path(home, "no-kubeconfig")), "RANKWATCH_AUTH": "none"}


def rankwatch(*arguments):
    return [sys.executable, "-m", "dashboard", *map(str, arguments)]


class Server:
    def __init__(self, process, home):
        self.process, self.home = process, home
        self.url = wait_for(self._announced_url, 120)

    def _announced_url(self):
        assert self.process.poll() is None, self.output
        found = re.search(r'"address": "(http://[^"]+)"', self.output)
        return found and found[1]

    @property
    def output(self):
        return (self.home / "stderr").read_text()

    @property
    def log(self):
        return [json.loads(line) for line in self.output.splitlines()]

    def get(self, path, **params):
        # It is plain HTTP. Loading certificates would take longer than the request, and tests poll with this.
        return httpx.get(self.url + path, params=params or None, timeout=60, trust_env=False, verify=False)

    def stop(self):
        """Gives the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()


@contextlib.contextmanager
def serving(*flags, command="serve", ready=True, env=None):
    with tempfile.TemporaryDirectory() as home:
        (stderr := Path(home, "stderr")).touch()
        with Forked([command, "--port", 0, *flags], environment(home) | (env or {}), stderr=stderr) as process:
            server = Server(process, Path(home))
            wait_for(lambda: server.get("/readyz" if ready else "/healthz").is_success, 120)
            yield server
            server.stop()

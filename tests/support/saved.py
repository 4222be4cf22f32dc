"""Writes files as a user would have them, and shows what rankwatch reads in them."""

import contextlib
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from dashboard.model.observations import KernelLines, LogLines, LogStatus, ObjectChanged
from dashboard.model.units import parse_time
from dashboard.sources.files.saved import read_paths
from tests.support.forked import Forked
from tests.support.server import environment, rankwatch

CASES = Path(__file__).parents[1] / "cases"


class Read:
    """`logs` and `states` are keyed by pod and restart number."""

    def __init__(self, *paths, until=None):
        self.saved = read_paths(paths, until=until and parse_time(until))
        self.all = list(self.saved)
        self.warnings = self.saved.warnings
        self.changes = [item for item in self.all if isinstance(item, ObjectChanged)]
        self.kernel = [item for item in self.all if isinstance(item, KernelLines)]
        self.chunks = [item for item in self.all if isinstance(item, LogLines)]
        self.states = {(s.stream.pod, s.stream.restart): s.state for s in self.all if isinstance(s, LogStatus)}
        logs = defaultdict(str)
        for chunk in self.chunks:
            logs[chunk.stream.pod, chunk.stream.restart] += chunk.data.decode()
        self.logs = dict(logs)

    def objects(self, kind):
        return [change.object for change in self.changes if change.object.kind == kind]

    def pod(self, name):
        return next(pod for pod in reversed(self.objects("Pod")) if pod.metadata.name == name)


def write(folder, files):
    """Text is written as it is, and anything else but bytes as JSON."""
    for name, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def run(*arguments, **variables):
    """The command, as a process of its own."""
    with tempfile.TemporaryDirectory() as home:
        files = Path(home, "stdout"), Path(home, "stderr")
        with Forked(arguments, environment(home) | variables, *files) as process:
            status = process.wait(300)
        return subprocess.CompletedProcess(arguments, status, *(file.read_bytes().decode() for file in files))


def reports(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["jobs"]


def refusal(*arguments, **options):
    """The one line that goes with exit status 2."""
    done = run(*arguments, **options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
    return done.stderr


class Running:
    """A command that keeps running, whose output so far can be read."""

    def __init__(self, process, home):
        self.process, self._home = process, home

    @property
    def stdout(self):
        return Path(self._home, "stdout").read_text()

    @property
    def stderr(self):
        return Path(self._home, "stderr").read_text()


@contextlib.contextmanager
def running(*arguments, **variables):
    with (
        tempfile.TemporaryDirectory() as home,
        Path(home, "stdout").open("w") as stdout,
        Path(home, "stderr").open("w") as stderr,
        subprocess.Popen(
            rankwatch(*arguments), stdout=stdout, stderr=stderr, env=environment(home) | variables
        ) as process,
    ):
        try:
            yield Running(process, home)
        finally:
            process.kill()

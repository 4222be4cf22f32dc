"""A real server whose source is the test: observations sent through a pipe arrive as if from a cluster."""

import asyncio
import contextlib
import os
import pickle
import sys
import tempfile
from pathlib import Path

from dashboard.app import Settings, serve_recording
from dashboard.model.observations import LogLines, LogStatus, LogStream, ObjectChanged
from dashboard.model.units import parse_time
from dashboard.settings.access import AccessSettings
from dashboard.settings.store import LoggingSettings
from dashboard.settings.web import WebSettings
from dashboard.sources.decode import decode_mapping
from tests.support.forked import Forked
from tests.support.server import Server, environment


class _Piped:
    def __init__(self, file):
        self._file = file

    async def run(self, emit, known, synced):
        synced()
        pipe = asyncio.StreamReader(limit=2**30)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(pipe), self._file)
        while line := await pipe.readline():
            for observation in pickle.loads(bytes.fromhex(line.decode())):
                await emit(observation)

    def steer(self, evaluation):
        pass


def _observations(row):
    at = parse_time(row["at"])
    if row["type"] == "LOG":
        stream = LogStream(row["namespace"], row["pod"], row["container"], row["restart"])
        return [LogLines(at, stream, row["line"].encode() + b"\n"), LogStatus(at, stream, "following")]
    return [ObjectChanged(at, decode_mapping(row["object"]), deleted=row["type"] == "DELETED")]


class FedServer(Server):
    def __init__(self, process, home, pipe):
        super().__init__(process, home)
        self._pipe = pipe

    def send(self, *observations):
        self._pipe.write(pickle.dumps(observations).hex().encode() + b"\n")
        self._pipe.flush()

    def tell(self, story):
        """Send what has been added to a `timelines.Story` since the last call."""
        self.send(*(observation for row in story.rows for observation in _observations(row)))
        story.rows.clear()


def _serve():
    fifo, port, root_path = sys.argv[1:]
    web = WebSettings(port=port, root_path=root_path)
    settings = Settings(web=web, access=AccessSettings(auth="none"), logging=LoggingSettings(log_format="json"))
    serve_recording(_Piped(Path(fifo).open("rb")), settings, mode="live")  # noqa: SIM115


@contextlib.contextmanager
def feeding(port=0, root_path=""):
    with tempfile.TemporaryDirectory() as home:
        (stderr := Path(home, "stderr")).touch()
        os.mkfifo(fifo := Path(home, "observations"))
        with (
            Forked([fifo, port, root_path], environment(home), stderr=stderr, main=_serve) as process,
            fifo.open("wb") as pipe,
        ):
            server = FedServer(process, Path(home), pipe)
            yield server
            server.stop()

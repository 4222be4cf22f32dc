"""Stores that are filled through the real monitor."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from dashboard.model.access import UNRESTRICTED
from dashboard.monitor.clock import Clock
from dashboard.monitor.monitor import Setup, collect
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.sources.files.replay import ReplaySource
from dashboard.sources.files.saved import read_paths
from dashboard.store.recorder import Recorder
from dashboard.store.results import CollectorStatus
from tests.support.databases import empty_store


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


@contextlib.asynccontextmanager
async def collecting(store, setup, recorder=None):
    """A monitor that has finished its first sync, and is stopped as by SIGTERM at the end."""
    before = store.status(UNRESTRICTED).heartbeat
    task = asyncio.create_task(collect(store, recorder or Recorder(store, 100_000), setup))
    try:
        await until(lambda: task.done() or ((now := store.status(UNRESTRICTED)).synced and now.heartbeat != before))
        await store.write(lambda: None)  # A commit can be read before the writer thread has published it.
        yield task
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def fill(store, observations, recording, settings=None):
    """`recording` has `now` and `complete`. It may be called from a running event loop."""
    status = CollectorStatus(mode="replay")
    setup = Setup([ReplaySource(observations)], settings or DiagnosisSettings(), status, Clock(recording))

    async def run():
        async with collecting(store, setup):
            pass

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, run()).result()


@contextlib.contextmanager
def _temporary(observations, recording):
    with empty_store() as opened:
        fill(opened, observations, recording)
        yield opened


def replayed(*paths, at=None):
    saved = read_paths(paths, until=at)
    return _temporary(saved, saved)


def filled(observations, at):
    return _temporary(observations, SimpleNamespace(now=at, complete=True))

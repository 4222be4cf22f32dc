"""Keeps one reader for each log that is wanted."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from dashboard.model.observations import LogWant
from dashboard.model.source import Emit
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.inventory import Inventory
from dashboard.sources.cluster.logs.output import Output
from dashboard.sources.cluster.logs.reader import Reader, Shared
from dashboard.sources.cluster.logs.runs import RunFinder
from dashboard.sources.cluster.timing import Timing

_READS_AT_ONCE = 16


@dataclass
class _Entry:
    want: LogWant
    finder: RunFinder
    output: Output
    reader: Reader
    task: asyncio.Task[None]
    farewell: asyncio.Task[None] | None = None
    """Runs while the log is no longer wanted, but still read."""

    def cancel(self) -> None:
        self.task.cancel()
        if self.farewell:
            self.farewell.cancel()


class LogReaders:
    def __init__(self, client: Client, timing: Timing) -> None:
        gates = asyncio.Semaphore(_READS_AT_ONCE), asyncio.Semaphore(_READS_AT_ONCE)
        self._shared = Shared(client, timing, lambda: len(self._active), *gates)
        self._jobs: dict[str, dict[str, _Entry]] = {}
        self._active: dict[Reader, str] = {}
        """The readers that have not finished, each with its namespace."""
        self._asked: dict[str, tuple[Sequence[LogWant], bool]] = {}
        self._news, self._no_news = asyncio.Event(), asyncio.Event()
        self._no_news.set()

    def want(self, job: str, wants: Sequence[LogWant], *, closed: bool) -> None:
        if wants or job in self._jobs or job in self._asked:
            self._asked[job] = wants, closed
            self._news.set()
            self._no_news.clear()

    async def settled(self) -> None:
        await self._no_news.wait()
        for reader in list(self._active):
            await reader.settled.wait()

    def forbidden(self) -> set[str]:
        """The namespaces in which a log was refused for lack of rights."""
        return {namespace for reader, namespace in self._active.items() if reader.forbidden}

    async def run(self, emit: Emit, inventory: Inventory) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                self._emit, self._inventory, self._tasks = emit, inventory, tasks
                while True:
                    await self._news.wait()
                    self._news.clear()
                    asked, self._asked = self._asked, {}
                    for job, (wants, closed) in asked.items():
                        self._adjust(job, wants, closed)
                    self._no_news.set()
        finally:
            self._jobs.clear()
            self._asked.clear()
            self._no_news.set()

    def _adjust(self, job: str, wants: Sequence[LogWant], closed: bool) -> None:
        before = self._jobs.pop(job, {})
        if closed:
            for entry in before.values():
                entry.cancel()
            return
        entries = {want.stream.key: self._keep_or_start(want, before.pop(want.stream.key, None)) for want in wants}
        for key, entry in before.items():
            if not entry.task.done():
                entry.farewell = entry.farewell or self._tasks.create_task(self._see_off(entry))
                entries[key] = entry
        if entries:
            self._jobs[job] = entries

    def _keep_or_start(self, want: LogWant, old: _Entry | None) -> _Entry:
        if old:
            if old.farewell:
                old.farewell.cancel()
                old.farewell = None
            same = old.want.follow == want.follow and (want.follow or old.want.reason == want.reason)
            if same and not old.task.cancelling():
                old.reader.vigil.stall_after = want.stall_after
                return old
            old.cancel()
        finder = RunFinder(want, self._shared.client, self._inventory)
        # The want's cursor may be behind what has been emitted.
        output = old.output if old else Output(want, self._emit)
        output.state = None
        reader = Reader(want, finder, output, self._shared)
        self._active[reader] = want.stream.namespace
        task = self._tasks.create_task(reader.run())
        task.add_done_callback(lambda _: self._retire(reader))
        return _Entry(want, finder, output, reader, task)

    def _retire(self, reader: Reader) -> None:
        del self._active[reader]
        reader.settled.set()

    async def _see_off(self, entry: _Entry) -> None:
        """A launcher prints its last words while its pod is being deleted, so it gets the time to."""
        while not (await asyncio.wait([entry.task], timeout=self._shared.timing.linger))[0]:
            pod = entry.finder.watched_pod
            if not (pod and pod.metadata.deletion_timestamp and entry.output.state == "following"):
                entry.task.cancel()
                await entry.output.status("interrupted")

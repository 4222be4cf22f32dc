"""Serves the looks that the diagnosis and the button ask for, at a bounded rate and concurrency."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable, Sequence

from dashboard.model.job import KubeObject
from dashboard.model.observations import Observation
from dashboard.model.report import Evaluation
from dashboard.model.samples import ProbeSample, ProbeWant
from dashboard.model.source import Emit
from dashboard.sources.cluster.client import Client
from dashboard.sources.probe.look import look
from dashboard.sources.probe.queue import LookQueue

LOOKS_A_SECOND = 10
AT_ONCE = 16
KEPT_FOR_URGENT = 4
"""Of AT_ONCE, so that pods which never answer cannot hold up the look after a kill."""
ONE_SHOT_SECONDS = 90
_RECHECK_SECONDS = 0.5


class ProbeSource:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._queue = LookQueue()
        self._changed = asyncio.Event()
        self._open = 0

    def steer(self, evaluation: Evaluation) -> None:
        self._queue.replace(evaluation.report.uid, evaluation.probes)
        if evaluation.probes:
            self._changed.set()

    def request(self, wants: Iterable[ProbeWant]) -> None:
        """Looks that a user asked for. No evaluation withdraws them."""
        self._queue.add(wants)
        self._changed.set()

    async def run(self, emit: Emit, known: Sequence[KubeObject], synced: Callable[[], None]) -> None:
        synced()
        while True:
            await self._changed.wait()
            await self.drain(emit)

    async def drain(self, emit: Emit) -> None:
        """Serve wants until none is left."""
        async with asyncio.TaskGroup() as looks:
            self._changed.clear()
            while self._queue or self._open:
                crowded = self._open >= AT_ONCE - KEPT_FOR_URGENT
                if self._open < AT_ONCE and (want := self._queue.take(time.monotonic(), only_urgent=crowded)):
                    self._open += 1
                    looks.create_task(self._serve(want, emit))
                    await asyncio.sleep(1 / LOOKS_A_SECOND)
                else:
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), _RECHECK_SECONDS)
                self._changed.clear()

    async def _serve(self, want: ProbeWant, emit: Emit) -> None:
        try:
            await emit(await look(self._client, want))
        finally:
            self._open -= 1
            self._queue.finish(want, time.monotonic())
            self._changed.set()


async def look_once(client: Client, wants: Iterable[ProbeWant]) -> list[ProbeSample]:
    """The samples for these wants, or for as many as ONE_SHOT_SECONDS allow."""
    samples: list[ProbeSample] = []

    async def keep(sample: Observation) -> None:
        assert isinstance(sample, ProbeSample)
        samples.append(sample)

    source = ProbeSource(client)
    source.request(wants)
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(source.drain(keep), ONE_SHOT_SECONDS)
    return samples

"""Carries users' requests for a probe from whichever replica took them to the collector's probe."""

import asyncio
from collections.abc import Callable

from dashboard.model.access import UNRESTRICTED
from dashboard.model.samples import ProbeWant
from dashboard.store.errors import Unavailable
from dashboard.store.recorder import Recorder
from dashboard.store.store import Store


async def pass_on_probe_requests(store: Store, recorder: Recorder, request: Callable[[list[ProbeWant]], None]) -> None:
    with store.changes.subscribe(UNRESTRICTED, frozenset({"probe-request"})) as asked:
        while True:
            try:
                request(await store.write(recorder.take_probe_requests))
            except Unavailable:
                await asyncio.sleep(1)
                continue
            if await asked.next() is None:
                return

"""Many open pages, without the cost of many browsers: each asks of the server what static/js/live.js would."""

import asyncio
import html
import json
import math
import random
import re
import time
from collections.abc import Sequence
from typing import Any

import aiohttp

from benchmarks.figures import check

_PAUSES = {"verdict": 0.1, "other": 0.7, "fragment": 0.7, "background": 2.5}
_SHARES = {"other": 0.06, "fragment": 0.3, "background": 0.3}


class _OpenPage:
    def __init__(self, session: aiohttp.ClientSession, path: str) -> None:
        self._session, self._path = session, path
        self.waits: list[float] = []
        self._shows: dict[str, str] = {}
        self._fetched_at = 0.0
        self._due = math.inf
        self._fragments: list[tuple[str, _OpenPage]] = []

    async def stay(self) -> None:
        await self._fetch()
        await asyncio.gather(self._listen(), self._refresh(), *(part._refresh() for _, part in self._fragments))

    async def _fetch(self) -> None:
        self._fetched_at, self._due = time.monotonic(), math.inf
        async with self._session.get(self._path) as answer:
            body = await answer.read()
        self.waits.append(time.monotonic() - self._fetched_at)
        check(f"status of {self._path}", answer.status, 200)
        if not self._shows:
            self._shows = {"topics": "report"} | dict(
                re.findall(r'data-(job|topics|background)="(.*?)"', body.decode())
            )
            if "job" in self._shows:
                for topics, address in re.findall(r'data-fragment="(.*?)" hx-get="(.*?)"', body.decode()):
                    self._fragments.append((topics, _OpenPage(self._session, html.unescape(address))))

    async def _refresh(self) -> None:
        while True:
            await asyncio.sleep(0.05)
            if time.monotonic() >= self._due:
                await self._fetch()

    async def _listen(self) -> None:
        async with self._session.get("/changes") as stream:
            async for line in stream.content:
                if line.startswith(b"data:"):
                    self._hear(json.loads(line[5:]))
        check("the stream of changes is open", False, True)

    def _hear(self, changes: dict[str, Any]) -> None:
        job, took = self._shows.get("job"), self.waits[-1]
        others, everything = changes.pop("others", 0), changes.pop("everything", False)
        changed = {topic for topic, uids in changes.items() if not job or job in uids or "*" in uids}
        if job and "report" in changed:
            self._book(max(_PAUSES["verdict"], 2 * took), 0)
        elif everything or changed & set(self._shows["topics"].split()):
            self._book(max(_PAUSES["other"], 3 * took), _SHARES["other"] * others)
        elif changed & set(self._shows.get("background", "").split()):
            self._book(max(_PAUSES["background"], 10 * took), _SHARES["background"] * others)
        for topics, part in self._fragments:
            if changed & set(topics.split()):
                part._book(max(_PAUSES["fragment"], 10 * sum(part.waits[-1:])), _SHARES["fragment"] * others)

    def all_waits(self) -> list[float]:
        return [*self.waits, *(wait for _, part in self._fragments for wait in part.waits)]

    def _book(self, pause: float, turn: float) -> None:
        self._due = min(self._due, max(self._fetched_at + max(pause, turn), time.monotonic() + random.random() * turn))


async def keep_open(url: str, paths: Sequence[str], seconds: float) -> list[float]:
    """Open the pages over a quarter of the time. Gives how long each fetch took."""
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
        pages = [_OpenPage(session, path) for path in paths]
        async with asyncio.TaskGroup() as group:
            tasks = []
            for page in pages:
                tasks.append(group.create_task(page.stay()))
                await asyncio.sleep(seconds / 4 / len(pages))
            await asyncio.sleep(seconds * 3 / 4)
            for task in tasks:
                task.cancel()
    check("pages that never refreshed", sum(len(page.waits) < 2 for page in pages), 0)
    return [wait for page in pages for wait in page.all_waits()]

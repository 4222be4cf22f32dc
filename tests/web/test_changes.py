"""The stream of changes, driven as a server would drive it, so that a test can stop reading or withdraw a right."""

import asyncio
import contextlib
import json

import pytest
from fastapi import HTTPException

from dashboard.model.access import Viewer
from dashboard.settings.web import WebSettings
from dashboard.store.changes import MOST_REMEMBERED, Notice
from dashboard.store.store import open_store
from dashboard.web.access import current_viewer
from dashboard.web.app import create_app
from dashboard.web.pages import changes


class Reader:
    def __init__(self, store):
        self.store, self.viewer = store, Viewer(jobs=frozenset({"ours"}))
        self.unread = asyncio.Queue(maxsize=1)

    async def identify(self, request):
        if self.viewer is None:
            raise HTTPException(401)
        return self.viewer

    async def next_change(self):
        """None at the stream's end."""
        async with asyncio.timeout(60):
            while (message := await self.unread.get()).get("more_body", True):
                if message.get("body", b"").startswith(b"event: change"):
                    return json.loads(message["body"].partition(b"data: ")[2])
        return None


@pytest.fixture
async def reader(tmp_path, monkeypatch):
    with open_store(f"sqlite:///{tmp_path}/history.db") as store:
        reader, app = Reader(store), create_app(store, WebSettings())
        app.dependency_overrides[current_viewer] = lambda: reader.viewer
        monkeypatch.setattr(changes, "current_viewer", reader.identify)
        monkeypatch.setattr(changes, "_BEAT", 0.05)
        scope = {"type": "http", "method": "GET", "path": "/changes", "query_string": b"", "headers": []}
        serving = asyncio.create_task(app(scope, asyncio.Event().wait, reader.unread.put))
        assert await reader.next_change() == {"everything": True}
        yield reader
        serving.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await serving


async def test_only_jobs_that_the_viewer_sees_are_named(reader):
    reader.store.changes.publish([Notice("report", "a", "theirs"), Notice("logs", "b", "ours")])
    assert await reader.next_change() == {"logs": ["b"]}


async def test_rights_are_checked_again_as_the_stream_goes_on(reader):
    reader.viewer = Viewer(jobs=frozenset({"theirs"}))
    assert await reader.next_change() == {"everything": True}
    reader.store.changes.publish([Notice("report", "a", "theirs"), Notice("report", "b", "ours")])
    assert await reader.next_change() == {"report": ["a"]}
    reader.viewer = None
    assert await reader.next_change() is None


async def test_nothing_piles_up_for_a_browser_that_does_not_read(reader):
    for number in range(3 * MOST_REMEMBERED):
        reader.store.changes.publish([Notice("report", str(number), "ours")])
        await asyncio.sleep(0)
    backlog = [await reader.next_change()]
    while "*" not in backlog[-1]["report"]:
        backlog.append(await reader.next_change())
    assert len(backlog) <= 3


async def test_a_browser_is_told_how_many_others_listen(reader):
    changes = reader.store.changes
    with changes.subscribe(reader.viewer), changes.subscribe(reader.viewer, frozenset({"probe-request"})):
        changes.publish([Notice("status"), Notice("report", "a", "ours")])
        assert await reader.next_change() == {"report": ["a"], "everything": True, "others": 1}


async def test_the_stream_ends_when_the_server_stops(reader):
    reader.store.changes.end()
    assert await reader.next_change() is None

"""Reads one answer to a request for a log."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from aiohttp import StreamReader

from dashboard.logtext.stamps import stamp_of
from dashboard.sources.cluster.errors import ClusterError
from dashboard.sources.cluster.logs.gathering import Gathering
from dashboard.sources.cluster.logs.lines import Splitter
from dashboard.sources.cluster.logs.output import Output
from dashboard.sources.cluster.logs.runs import Run, RunFinder

_FULL_CHUNK_BYTES = 64 * 1024
_BUSY_SECONDS = 2
"""A log whose chunks come further apart has nothing to gather, and a pause would only wake the loop once more."""
_SEARCH_SECONDS = 1
_LONG_LINE_BYTES = 4096
_PIECE_SECONDS = 1
"""A piece of an open line comes in several chunks. It is shown once they have had this long to arrive."""


class Complaint(ClusterError):
    """The kubelet's refusal, in the body of a 200."""

    def __init__(self, words: str) -> None:
        super().__init__(f"The node cannot serve the log: {words}", 200, words)


class Answer:
    """Passes on the lines that are new, once it is sure that they are the wanted run's."""

    def __init__(self, run: Run, finder: RunFinder, output: Output, *, may_skip: bool) -> None:
        """With `may_skip`, it is no news if the answer begins after the last line that was read."""
        self._run, self._finder, self._output, self._may_skip = run, finder, output, may_skip
        self._place = output.place
        self._place.rewind()
        self._splitter = Splitter()
        self._checked = False
        self._had_lines = False
        self._left_at: tuple[bytes, int] | None = None

    @property
    def open_size(self) -> int:
        return self._splitter.open_size

    def has_read(self, piece: bytes) -> bool:
        """Whether this piece of an unfinished line is the last that came."""
        return self._splitter.ends_with(piece)

    async def show_open_line(self, *, live: bool) -> None:
        await self._output.open_line(self._splitter.whole_frames, live=live)

    @property
    def _sure(self) -> bool:
        return self._checked or self._place.confirmed

    async def read_all(self, body: StreamReader) -> None:
        async for chunk in body.iter_any():
            await self._take(self._splitter.feed(chunk), live=False)
            await asyncio.sleep(0)
        if self._splitter.complaint:
            raise Complaint(self._splitter.complaint)
        if self._run.over:
            await self._take(self._splitter.last_line, live=False)
        # Even an empty answer must be the right run's before it counts as the whole log.
        if self._place.searching or (self._run.over and not self._sure):
            await self._pass_on(self._place.give_up(), live=False)

    async def salvage(self) -> None:
        """For an answer that held the end of a log that is gone: pass on the line that had no newline."""
        if (line := self._splitter.last_line) and self._left_at == (self._place.stamp, self._place.seen):
            await self._output.lines(line, live=False)

    async def follow(
        self,
        body: StreamReader,
        known_open: int,
        gathering: Gathering,
        patience: Callable[[], float],
        on_quiet: Callable[[], Awaitable[None]],
    ) -> None:
        """Until the server ends the answer. `known_open` bytes of an open line were there before it began."""
        show_at: float | None = None
        chunk_at = -math.inf
        while True:
            if show_at is not None and time.monotonic() >= show_at:
                show_at = None
                await self.show_open_line(live=True)
            held_for = self._place.held_for
            if held_for is not None and held_for >= _SEARCH_SECONDS:
                await self._pass_on(self._place.give_up(), live=True)
                await self._output.status("following")
                continue
            chunk = body.read_nowait()  # A busy log needs no timer.
            if not chunk:
                limit = patience() if held_for is None else _SEARCH_SECONDS - held_for
                try:
                    async with asyncio.timeout(limit if show_at is None else show_at - time.monotonic()) as wait:
                        chunk = await body.readany()
                except TimeoutError:
                    if not wait.expired():
                        raise
                    if held_for is None and show_at is None:
                        await on_quiet()
                    continue
            if not chunk:
                break
            stamp, busy = self._place.stamp, time.monotonic() - chunk_at < _BUSY_SECONDS
            chunk_at = time.monotonic()
            if lines := self._splitter.feed(chunk):
                show_at = None
                await self._take(lines, live=True)
                known_open = known_open if stamp == self._place.stamp else 0
            elif show_at is None and self.open_size > max(known_open, _LONG_LINE_BYTES):
                show_at = time.monotonic() + _PIECE_SECONDS
            await (gathering.pause() if busy and len(chunk) < _FULL_CHUNK_BYTES else asyncio.sleep(0))
        if self._splitter.cannot_follow or (self._splitter.complaint and not self._had_lines):
            raise Complaint(self._splitter.complaint)
        if self._place.held_for is not None:
            await self._pass_on(self._place.give_up(), live=True)
        self._left_at = self._place.stamp, self._place.seen

    async def _take(self, lines: bytes, *, live: bool) -> None:
        self._had_lines |= bool(lines)
        if new := self._place.skip_known(lines):
            await self._pass_on(new, live=live)

    async def _pass_on(self, lines: bytes, *, live: bool) -> None:
        if not self._sure:
            await self._finder.confirm(self._run, stamp_of(lines))
            self._checked = True
            if self._place.seen and not self._may_skip:
                self._output.note_hole()
        if lines:
            await self._output.lines(lines, live=live)

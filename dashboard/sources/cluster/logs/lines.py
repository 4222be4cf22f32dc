"""Cuts the bytes of a log into whole lines, and keeps the place in them. All of it works on chunks, not lines."""

import re
import time
from collections import deque

from dashboard.logtext.stamps import STAMP, stamp_text
from dashboard.model.observations import LogCursor

_UNSTAMPED_LINE = re.compile(rb"^(?!%b )[^\n]*\n" % STAMP, re.MULTILINE)

_NO_WATCHER = re.compile(rb"failed to (?:create fsnotify watcher|watch file)[^\r]*$")

_OPEN_LINE_BYTES = 64 * 1024
_COMPARED_BYTES = 256
_RECENT_BYTES = 8 * 1024
_MOST_HELD_BYTES = 4 * 2**20


def _last_stamp(lines: bytes) -> bytes:
    return stamp_text(lines, lines.rfind(b"\n", 0, -1) + 1)


class Splitter:
    """For one answer. What has no timestamp is the kubelet's own complaint, which it sends in the body of a 200."""

    def __init__(self) -> None:
        self._open = b""
        self.open_size = 0
        """How much has come of a line that has no end yet."""

    def feed(self, chunk: bytes) -> bytes:
        end = chunk.rfind(b"\n") + 1
        if not end:
            self._open += chunk
            self.open_size += len(chunk)
            if len(self._open) > _OPEN_LINE_BYTES:
                # A progress bar may go on for days, and the error that ends it is at the end.
                self._open = self._open[: _OPEN_LINE_BYTES // 4] + " … ".encode() + self._open[-_OPEN_LINE_BYTES // 2 :]
            return b""
        lines, self._open = self._open + chunk[:end], chunk[end:]
        self.open_size = len(self._open)
        return lines if stamp_text(lines) and _last_stamp(lines) else _UNSTAMPED_LINE.sub(b"", lines)

    @property
    def last_line(self) -> bytes:
        """The open line, ended. Only for when no more of it can come."""
        return self._open + b"\n" if stamp_text(self._open) else b""

    @property
    def whole_frames(self) -> bytes:
        """The open line, if it redraws a bar, less the frame that the runtime's last piece has cut in two."""
        end = self._open.rfind(b"\r")
        return self._open[:end] + b"\n" if end > 0 and stamp_text(self._open) else b""

    def ends_with(self, piece: bytes) -> bool:
        """Whether the open line has come as far as this piece of it."""
        return self._open.endswith(piece.partition(b" ")[2][-_COMPARED_BYTES:])

    @property
    def cannot_follow(self) -> bool:
        """The kubelet has sent what the log holds, and then said that it cannot wait for more."""
        return _NO_WATCHER.search(self._open[-300:]) is not None

    @property
    def complaint(self) -> str:
        if found := _NO_WATCHER.search(self._open[-300:]):
            words = found[0].decode(errors="replace").strip()
            return f"{words}. An admin can raise fs.inotify.max_user_instances and max_user_watches on the node."
        return "" if self.last_line else self._open[:300].decode(errors="replace")


class Place:
    """How far a log has been read.

    Timestamps are not unique, and step back where stdout and stderr meet. So a new answer is not filtered by time:
    it is searched for the last line that was read, and everything after that line is new.
    """

    def __init__(self, cursor: LogCursor | None) -> None:
        self.stamp, self.seen = (cursor.stamp.encode(), cursor.seen) if cursor else (b"", 0)
        self.confirmed = False
        """This answer had the last line read, so it is of the same run and nothing is missing."""
        self._recent = b"\n"
        self._to_pass = 0
        self._held: deque[bytes] = deque()
        self._held_bytes = 0
        self._held_since = 0.0

    def rewind(self) -> None:
        """A new answer begins, from some point before the place."""
        self._to_pass, self.confirmed, self._recent = self.seen, False, b"\n"
        self._drop_held()

    @property
    def searching(self) -> bool:
        return self._to_pass > 0

    @property
    def held_for(self) -> float | None:
        """For how many seconds lines that look new have been held back by the search."""
        return time.monotonic() - self._held_since if self._held else None

    def skip_known(self, lines: bytes) -> bytes:
        if not self.searching or not lines:
            return lines
        padded, mark, start = b"\n" + lines, b"\n" + self.stamp + b" ", 0
        while self.searching and (found := padded.find(mark, start)) >= 0:
            start = padded.index(b"\n", found + 1)
            self._to_pass -= 1
        if start:
            self._drop_held()
        if not self.searching:
            self.confirmed = True
            self._remember(lines[:start])
            return lines[start:]
        self._remember(lines)
        if _last_stamp(lines) > self.stamp:
            self._held_since = self._held_since if self._held else time.monotonic()
            self._held.append(lines)
            self._held_bytes += len(lines)
        return self.give_up() if self._held_bytes > _MOST_HELD_BYTES else b""

    def give_up(self) -> bytes:
        """The last line read is not in this answer, so go by time. Returns the lines that were held back."""
        lines = b"".join(self._held)
        self._to_pass, self._recent, start = 0, b"\n", 0
        self._drop_held()
        while start < len(lines) and stamp_text(lines, start) <= self.stamp:
            start = lines.index(b"\n", start) + 1
        return lines[start:]

    def advance(self, lines: bytes) -> None:
        stamp = _last_stamp(lines)
        mark = b"\n" + stamp + b" "
        # Mostly there is none, which `rfind` tells in a quarter of the time.
        recent = self._recent.count(mark) if self._recent.rfind(mark) >= 0 else 0
        before = self.seen if stamp == self.stamp else recent
        self.stamp, self.seen = stamp, before + lines.startswith(mark[1:]) + lines.count(mark)
        self._remember(lines)

    def _remember(self, lines: bytes) -> None:
        self._recent = (self._recent + lines[-_RECENT_BYTES:])[-_RECENT_BYTES:]

    def _drop_held(self) -> None:
        self._held.clear()
        self._held_bytes = 0

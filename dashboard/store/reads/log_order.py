"""The order of a job's lines, and cursors into it.

Lines are in the order in which they were stored. Where each pod has its own log, those that were stored when reading
began are merged by time instead, and later ones follow as they came: so whoever follows the log misses none.

A cursor names lines by their log and number. A `position` would tell how much other tenants print.
"""

import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, func, literal, select, tuple_

from dashboard.store.columns import Count
from dashboard.store.errors import BadCursor
from dashboard.store.reads.log_streams import JobLogs
from dashboard.store.sql import AnyRow, AnySelect
from dashboard.store.tables.logs import LineRow, StreamRow

_CURSOR = re.compile(r"(\d{1,9})\.(\d{1,18})(?:\.(\d{1,9})\.(\d{1,18})(?:\.(-?\d{1,18}))?)?", re.ASCII)
"""A line; the newest of the merged lines, if there are any; and the line's time, if it is one of them."""
_BY_TIME = (LineRow.merge_time, LineRow.stream_id, LineRow.position)
_AT_OR_BEFORE = (
    select(LineRow.position)
    .where(LineRow.stream_id == bindparam("stream"), LineRow.number <= bindparam("number"))
    .order_by(LineRow.number.desc())
    .limit(1)
)


class LogOrder:
    """Reads on from a cursor, in either direction. With none it reads from the start, or back from the end."""

    def __init__(self, connection: Connection, logs: JobLogs, cursor: str | None, *, few: bool) -> None:
        """`few`: the lines that are asked for are a small part of the job's, which another index finds."""
        self._few = few
        self._connection, self._merge_key = connection, logs.merge_key
        self._stream_ids = list(logs.streams)
        self._ordinals = {stream_id: ordinal for ordinal, stream_id in enumerate(self._stream_ids)}
        self._merged_until, self._mark = 0, ""
        self._line: tuple[int, int] | None = None
        self._time: int | None = None
        if cursor:
            self._resume(cursor)
        elif self._merge_key:
            self._mark_newest(self._merge_key)

    def cursor_of(self, stream_id: int, position: int, merge_time: int, number: int) -> str:
        time = f".{merge_time}" if position <= self._merged_until else ""
        return f"{self._ordinals[stream_id]}.{number}{self._mark}{time}"

    def after(self, query: AnySelect, limit: int) -> Sequence[AnyRow]:
        rows: list[AnyRow] = []
        position = self._position(*self._line) if self._line else 0
        if self._merged_until and (self._line is None or self._time is not None):
            merged = self._merged(query)
            if self._line:
                merged = merged.where(tuple_(*_BY_TIME) > self._time_key(position))
            rows += self._connection.execute(merged.order_by(*_BY_TIME).limit(limit)).all()
            position = self._merged_until
        if len(rows) < limit:
            later = query.where(LineRow.position > position).order_by(LineRow.position)
            rows += self._connection.execute(later.limit(limit - len(rows))).all()
        return rows

    def before(self, query: AnySelect, limit: int) -> Sequence[AnyRow]:
        rows: list[AnyRow] = []
        # One past the kept line before it, if the cursor's own line has gone.
        position = self._position(self._line[0], self._line[1] - 1) + 1 if self._line else 0
        if self._line and (own := self._position(*self._line)) >= position:
            position = own
        if self._time is None:
            later = query.where(LineRow.position > self._merged_until).order_by(LineRow.position.desc())
            rows += self._connection.execute(
                (later.where(LineRow.position < position) if self._line else later).limit(limit)
            ).all()
        if self._merged_until and len(rows) < limit:
            merged = self._merged(query).order_by(*(column.desc() for column in _BY_TIME))
            if self._time is not None:
                merged = merged.where(tuple_(*_BY_TIME) < self._time_key(position))
            rows += self._connection.execute(merged.limit(limit - len(rows))).all()
        return rows[::-1]

    def _merged(self, query: AnySelect) -> AnySelect:
        # Naming the key makes the database walk all of the job's lines by time, where it would sort those it finds.
        query = query.where(LineRow.position + 0 <= self._merged_until)
        return query if self._few else query.where(LineRow.merge_key == self._merge_key)

    def _time_key(self, position: int) -> ColumnElement[tuple[int, ...]]:
        assert self._line
        return tuple_(*(literal(value, Count) for value in (self._time, self._line[0], position)))

    def _position(self, stream_id: int, number: int) -> int:
        """Of that line or, if it has gone, of the nearest before it."""
        return self._connection.scalar(_AT_OR_BEFORE, {"stream": stream_id, "number": number}) or stream_id

    def _resume(self, cursor: str) -> None:
        if not (parts := _CURSOR.fullmatch(cursor)) or max(int(parts[1]), int(parts[3] or 0)) >= len(self._stream_ids):
            raise BadCursor
        self._line = self._stream_ids[int(parts[1])], int(parts[2])
        if parts[3] and self._merge_key:
            self._merged_until = self._position(self._stream_ids[int(parts[3])], int(parts[4]))
            self._mark = f".{parts[3]}.{parts[4]}"
            self._time = int(parts[5]) if parts[5] else None

    def _mark_newest(self, merge_key: int) -> None:
        job = select(StreamRow.job_uid).where(StreamRow.id == merge_key).correlate(None).scalar_subquery()
        newest = select(func.max(LineRow.position)).where(LineRow.stream_id == StreamRow.id).scalar_subquery()
        ends = self._connection.execute(select(newest, StreamRow.id).where(StreamRow.job_uid == job))
        self._merged_until, stream_id = max((position or 0, stream_id) for position, stream_id in ends)
        own = select(LineRow.number).where(LineRow.stream_id == stream_id, LineRow.position == self._merged_until)
        if number := self._connection.scalar(own):
            self._mark = f".{self._ordinals[stream_id]}.{number}"

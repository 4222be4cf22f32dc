"""A job's log lines, page by page."""

import itertools
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, case, func, select

from dashboard.model.access import Viewer
from dashboard.store.database import Database
from dashboard.store.reads.log_filter import matching
from dashboard.store.reads.log_order import LogOrder
from dashboard.store.reads.log_streams import logs_of
from dashboard.store.reads.visibility import check_logs
from dashboard.store.results import LogFilter, LogLine, LogPage, StreamInfo
from dashboard.store.sql import AnyRow, in_parts
from dashboard.store.tables.logs import LineRow, StreamRow

_MOST_LINES = 5000
_PLACE = (LineRow.stream_id, LineRow.position, LineRow.merge_time, LineRow.number)
_LINES = select(*_PLACE, LineRow.at, LineRow.rank, LineRow.telling, LineRow.prefix, LineRow.text)


class Logs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def streams(self, viewer: Viewer, uid: str) -> list[StreamInfo]:
        with self._database.reading() as connection:
            check_logs(connection, viewer, uid)
            return list(logs_of(connection, uid).streams.values())

    def lines(
        self,
        viewer: Viewer,
        uid: str,
        wanted: LogFilter,
        *,
        after: str | None = None,
        before: str | None = None,
        tail: bool = False,
        limit: int = 500,
    ) -> LogPage:
        """From the start, unless a line's cursor or `tail` says otherwise."""
        limit = max(1, min(limit, _MOST_LINES))
        with self._database.reading() as connection:
            selection = _Selection(connection, viewer, uid, wanted, after or before)
            if not after and (before or tail):
                rows = selection.order.before(selection.query, limit + 1)
                return selection.page(rows[-limit:], earlier=len(rows) > limit, later=bool(before))
            rows = selection.order.after(selection.query, limit + 1)
            return selection.page(rows[:limit], earlier=bool(after), later=len(rows) > limit)

    def around(self, viewer: Viewer, uid: str, stream: str, number: int, *, context: int = 100) -> LogPage:
        """One line of one stream, or the place where it stood, with the lines on either side."""
        context = max(1, min(context, _MOST_LINES // 2))
        with self._database.reading() as connection:
            selection = _Selection(connection, viewer, uid, LogFilter(stream=stream))
            earlier = selection.query.where(LineRow.number < number).order_by(LineRow.number.desc())
            later = selection.query.where(LineRow.number >= number).order_by(LineRow.number)
            above = connection.execute(earlier.limit(context + 1)).all()[::-1]
            below = connection.execute(later.limit(context + 2)).all()
            rows = [*above[-context:], *below[: context + 1]]
            return selection.page(rows, earlier=len(above) > context, later=len(below) > context + 1)

    def first_telling(self, viewer: Viewer, uid: str, wanted: LogFilter) -> LogLine | None:
        with self._database.reading() as connection:
            selection = _Selection(connection, viewer, uid, wanted, telling=True)
            rows = selection.order.after(selection.query, 1)
            return next(iter(selection.page(rows, earlier=False, later=False).lines), None)

    def download(self, viewer: Viewer, uid: str, wanted: LogFilter) -> Iterator[LogLine]:
        """Page by page, so that a slow client holds no transaction open."""

        def rest(page: LogPage) -> Iterator[LogLine]:
            yield from page.lines
            while page.next:
                page = self.lines(viewer, uid, wanted, after=page.next, limit=_MOST_LINES)
                yield from page.lines

        return rest(self.lines(viewer, uid, wanted, limit=_MOST_LINES))


class _Selection:
    """The lines of one job that a filter lets through, for a viewer who may read them."""

    def __init__(
        self,
        connection: Connection,
        viewer: Viewer,
        uid: str,
        wanted: LogFilter,
        cursor: str | None = None,
        *,
        telling: bool = False,
    ) -> None:
        check_logs(connection, viewer, uid)
        self._connection = connection
        self._logs = logs_of(connection, uid)
        self._condition = matching(connection, self._logs, wanted)
        self._skips_lines = bool(wanted.q or wanted.pod or wanted.rank is not None or wanted.attempt is not None)
        self.query = _LINES.where(self._condition, *([LineRow.telling] if telling else []))
        few = telling or bool(wanted.pod or wanted.stream or wanted.rank is not None)
        self.order = LogOrder(connection, self._logs, cursor, few=few)

    def page(self, rows: Sequence[AnyRow], *, earlier: bool, later: bool) -> LogPage:
        lines: list[LogLine] = []
        dropped = self._dropped_before(rows)
        for row in rows:
            stream_id, position, merge_time, number, at, rank, telling, prefix, text = row
            info, span = self._logs.streams[stream_id], self._logs.span_at(stream_id, at)
            if rank is None and span and span.own_ranks:
                rank = self._logs.rank_by_pod(stream_id, span, prefix)
            place = (info.key, number, span.attempt if span else None)
            cursor = self.order.cursor_of(stream_id, position, merge_time, number)
            lines.append(
                LogLine(at, info.pod, rank, text, prefix + text, *place, telling, cursor, dropped.get(position, 0))
            )
        following, previous = lines and later, lines and earlier
        return LogPage(lines, lines[-1].cursor if following else None, lines[0].cursor if previous else None)

    def _dropped_before(self, rows: Sequence[AnyRow]) -> dict[int, int]:
        """By position: how many lines were not kept between a line and the one of its log that is shown before it."""
        by_stream: dict[int, list[AnyRow]] = {}
        lossy = {stream_id for stream_id, info in self._logs.streams.items() if info.dropped}
        for row in rows if lossy else ():
            if row.stream_id in lossy:
                by_stream.setdefault(row.stream_id, []).append(row)
        dropped = {}
        for stream_id, previous in self._shown_before({one: own[0].number for one, own in by_stream.items()}).items():
            own = by_stream[stream_id]
            numbers = [previous, *(row.number for row in own)]
            skipped = self._count_between(stream_id, numbers) if self._skips_lines else itertools.repeat(0)
            for row, before, kept in zip(own, numbers, skipped, strict=False):
                dropped[row.position] = max(row.number - before - 1 - kept, 0)
        return dropped

    def _shown_before(self, numbers: dict[int, int]) -> dict[int, int]:
        """For a line of each log, the number of the last before it that the filter lets through."""
        found: dict[int, int] = {}
        for part in in_parts(numbers.items()):
            earlier = (LineRow.stream_id == StreamRow.id, LineRow.number < case(dict(part), value=StreamRow.id))
            last = select(LineRow.number).where(*earlier, *([self._condition] if self._skips_lines else []))
            query = select(
                StreamRow.id, func.coalesce(last.order_by(LineRow.number.desc()).limit(1).scalar_subquery(), 0)
            )
            found.update(self._connection.execute(query.where(StreamRow.id.in_(dict(part)))).all())
        return found

    def _count_between(self, stream_id: int, numbers: list[int]) -> list[int]:
        """How many lines are kept between each two of these."""
        query = select(LineRow.number).where(
            LineRow.stream_id == stream_id, LineRow.number.between(numbers[0], numbers[-1])
        )
        index = {number: place for place, number in enumerate(self._connection.scalars(query.order_by(LineRow.number)))}
        return [index[later] - index.get(earlier, -1) - 1 for earlier, later in itertools.pairwise(numbers)]

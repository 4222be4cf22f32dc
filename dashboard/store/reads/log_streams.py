"""A job's logs, the attempts that each belongs to, and the ranks that print into it."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import msgspec
from sqlalchemy import Connection, select

from dashboard.logtext.local_ranks import rank_among
from dashboard.model.observations import LogStream
from dashboard.model.report import PodRanks
from dashboard.store.database import once_per_snapshot
from dashboard.store.results import StreamInfo
from dashboard.store.sql import UID
from dashboard.store.tables.attempts import AttemptRow, PlacementRow
from dashboard.store.tables.logs import StreamRow

_IDENTITY, _KEYS = msgspec.json.Decoder(LogStream), msgspec.json.Decoder(list[str])
_STREAMS = (
    select(StreamRow.id, StreamRow.key, StreamRow.identity, StreamRow.merge_key, StreamRow.state, StreamRow.reason)
    .add_columns(StreamRow.total, StreamRow.kept, StreamRow.ranked, StreamRow.trimmed)
    .where(StreamRow.job_uid == UID)
    .order_by(StreamRow.id)
)
_ATTEMPTS = (
    select(AttemptRow.number, AttemptRow.started_at, AttemptRow.stream, AttemptRow.streams)
    .where(AttemptRow.job_uid == UID)
    .order_by(AttemptRow.number)
)


class Span(msgspec.Struct, gc=False):
    """The part of a log that one attempt printed. torchrun restarts its ranks within one log."""

    attempt: int
    own_ranks: bool
    """It holds the output of its own pod's ranks. A launcher's log holds that of all."""
    start: datetime | None = None
    end: datetime | None = None


class JobLogs:
    """Logs are known by their ids, in the order in which they were first stored."""

    def __init__(self, connection: Connection, uid: str) -> None:
        self._connection, self._uid = connection, uid
        self.streams: dict[int, StreamInfo] = {}
        self.spans: dict[int, list[Span]] = {}
        spans = _spans_by_key(connection, uid)
        rows = connection.execute(_STREAMS, {"uid": uid}).all()
        for stream_id, key, identity, _, state, reason, total, kept, ranked, trimmed in rows:
            stream, own = _IDENTITY.decode(identity), spans.get(key, [])
            attempts = [span.attempt for span in own]
            self.spans[stream_id] = own
            self.streams[stream_id] = StreamInfo(
                key,
                stream.pod,
                stream.container,
                stream.restart,
                attempts[-1] if attempts else None,
                state,
                reason,
                total,
                max(total - kept, 0),
                ranked or any(span.own_ranks for span in own),
                attempts,
                trimmed,
            )
        merge_keys = {row.merge_key for row in rows}
        several = any(span.own_ranks for own in spans.values() for span in own)
        self.merge_key: int | None = merge_keys.pop() if several and len(merge_keys) == 1 else None
        """Set if the lines are to be merged by time."""
        self._placements: dict[int, dict[str | None, list[int]]] = {}
        self._all_placements = False

    def span_at(self, stream_id: int, at: datetime | None) -> Span | None:
        spans = self.spans[stream_id]
        return next((span for span in spans if span.end is None or at is None or at < span.end), None)

    def each_span(self, stream_ids: list[int], attempt: int | None) -> Iterator[tuple[int, Span]]:
        return ((one, span) for one in stream_ids for span in self.spans[one] if attempt in (None, span.attempt))

    def ranks_by_pod(self, attempt: int) -> dict[str | None, list[int]]:
        if attempt not in self._placements and not self._all_placements:
            self.load_placements(attempt)
        return self._placements.setdefault(attempt, {})

    def load_placements(self, attempt: int | None) -> None:
        """Of one attempt, or of all in one query."""

        @functools.cache  # Most attempts have the same.
        def decode(seats: bytes) -> dict[str | None, list[int]]:
            return {seat.pod: seat.ranks for seat in msgspec.json.decode(seats, type=list[PodRanks])}

        query = select(PlacementRow.attempt, PlacementRow.seats).where(PlacementRow.job_uid == self._uid)
        rows = self._connection.execute(query if attempt is None else query.where(PlacementRow.attempt == attempt))
        self._all_placements |= attempt is None
        self._placements.update({number: decode(seats) for number, seats in rows})

    def rank_by_pod(self, stream_id: int, span: Span, prefix: str) -> int | None:
        """For a line that names no global rank: its pod's only rank, or the one that its local rank stands for."""
        return rank_among(self.ranks_by_pod(span.attempt).get(self.streams[stream_id].pod, []), prefix)


@once_per_snapshot
def logs_of(connection: Connection, uid: str) -> JobLogs:
    return JobLogs(connection, uid)


def _spans_by_key(connection: Connection, uid: str) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = defaultdict(list)
    for number, started_at, main, several in connection.execute(_ATTEMPTS, {"uid": uid}):
        for key in {main, *_KEYS.decode(several)} if several else (main,):
            span, earlier = Span(number, bool(several)), found[key]
            if earlier:
                span.start = earlier[-1].end = started_at
            earlier.append(span)
    return found

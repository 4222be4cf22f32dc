"""How one job's ranks, verdicts and state changed over time."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from sqlalchemy import Connection, bindparam, literal, select, tuple_

from dashboard.model.access import Viewer, verdict_for
from dashboard.model.report import PodRanks, RankHistory, Transition, Verdict
from dashboard.store.columns import Count
from dashboard.store.database import Database
from dashboard.store.reads.cursors import decode_cursor, encode_cursor
from dashboard.store.reads.visibility import find_job, rights_in
from dashboard.store.results import Incident, RankTransition, StatePeriod, TransitionPage
from dashboard.store.sql import UID, fetch
from dashboard.store.tables.attempts import PlacementRow, TransitionRow
from dashboard.store.tables.incidents import IncidentRow, PeriodRow

_MOST_ATTEMPTS, _MOST_TRANSITIONS, _MOST_ROWS = 50, 10_000, 1000
_ORDER = (TransitionRow.attempt, TransitionRow.step, TransitionRow.first_rank)
_ATTEMPTS = bindparam("attempts", expanding=True, type_=Count)
_TRANSITIONS = (
    select(TransitionRow).where(TransitionRow.job_uid == UID, TransitionRow.attempt.in_(_ATTEMPTS)).order_by(*_ORDER)
)
_PLACEMENTS = select(PlacementRow).where(PlacementRow.job_uid == UID).order_by(PlacementRow.attempt.desc())
_NEWEST_PLACEMENTS = _PLACEMENTS.limit(_MOST_ATTEMPTS)
_CHOSEN_PLACEMENTS = _PLACEMENTS.where(PlacementRow.attempt.in_(_ATTEMPTS))
_INCIDENTS = select(IncidentRow).where(IncidentRow.job_uid == UID).order_by(IncidentRow.number.desc()).limit(_MOST_ROWS)


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ranks(self, viewer: Viewer, uid: str, *attempts: int) -> list[RankHistory]:
        """Of these attempts, or else of the newest ones, oldest first."""
        with self._database.reading() as connection:
            find_job(connection, viewer, uid)
            histories = {n: RankHistory(n, seats, []) for n, seats in _seats(connection, uid, attempts).items()}
            rows = fetch(connection, _TRANSITIONS, uid=uid, attempts=list(histories))
        for (number, _), group in itertools.groupby(rows, lambda row: (row.attempt, row.step)):
            runs = list(group)
            ranks = list(itertools.chain.from_iterable(range(run.first_rank, run.last_rank + 1) for run in runs))
            histories[number].transitions.append(Transition(runs[0].at, runs[0].state, runs[0].basis, ranks))
        return [histories[number] for number in sorted(histories)]

    def transitions(
        self,
        viewer: Viewer,
        uid: str,
        *,
        rank: int | None = None,
        attempt: int | None = None,
        limit: int = 1000,
        cursor: str | None = None,
    ) -> TransitionPage:
        """One entry per rank and change of state, in order of attempt and time."""
        limit = max(1, min(limit, _MOST_TRANSITIONS))
        start = decode_cursor(cursor, tuple[int, int, int]) if cursor else (0, 0, 0)
        reach = tuple_(TransitionRow.attempt, TransitionRow.step, TransitionRow.last_rank)
        query = select(TransitionRow).where(TransitionRow.job_uid == uid)
        query = query.where(reach >= tuple_(*(literal(number, Count) for number in start)))
        if rank is not None:
            query = query.where(TransitionRow.first_rank <= rank, TransitionRow.last_rank >= rank)
        if attempt is not None:
            query = query.where(TransitionRow.attempt == attempt)
        with self._database.reading() as connection:
            find_job(connection, viewer, uid)
            rows = fetch(connection, query.order_by(*_ORDER).limit(limit + 1))
            found = list(itertools.islice(_each_rank(rows, start, rank), limit + 1))
            pods = {number: _pods_by_rank(connection, uid, number) for number in {row.attempt for row, _ in found}}
        entries = [
            RankTransition(row.at, row.attempt, one, pods[row.attempt].get(one), row.state, row.basis)
            for row, one in found[:limit]
        ]
        following = [encode_cursor((row.attempt, row.step, one)) for row, one in found[limit:]]
        return TransitionPage(entries, following[0] if following else None)

    def incidents(self, viewer: Viewer, uid: str) -> list[Incident]:
        with self._database.reading() as connection:
            job = find_job(connection, viewer, uid)
            rows = fetch(connection, _INCIDENTS, uid=uid)

        def shown(body: bytes) -> Verdict:
            return verdict_for(msgspec.json.decode(body, type=Verdict), rights_in(viewer, job), job.namespace)

        return [Incident(row.number, row.opened_at, row.cleared_at, shown(row.verdict)) for row in reversed(rows)]

    def states(self, viewer: Viewer, uid: str) -> list[StatePeriod]:
        query = (
            select(PeriodRow).where(PeriodRow.job_uid == uid).order_by(PeriodRow.started_at.desc()).limit(_MOST_ROWS)
        )
        with self._database.reading() as connection:
            find_job(connection, viewer, uid)
            rows = fetch(connection, query)
        return [StatePeriod(row.started_at, row.ended_at, row.state, row.cause, row.gpus) for row in reversed(rows)]


def _seats(connection: Connection, uid: str, attempts: Sequence[int]) -> dict[int, list[PodRanks]]:
    rows = fetch(connection, _CHOSEN_PLACEMENTS if attempts else _NEWEST_PLACEMENTS, uid=uid, attempts=attempts)
    # Most attempts have the same.
    decoded = {seats: msgspec.json.decode(seats, type=list[PodRanks]) for seats in {row.seats for row in rows}}
    return {row.attempt: decoded[row.seats] for row in rows}


def _pods_by_rank(connection: Connection, uid: str, attempt: int) -> dict[int, str | None]:
    return {rank: seat.pod for seat in _seats(connection, uid, [attempt]).get(attempt, []) for rank in seat.ranks}


def _each_rank(
    rows: Iterable[TransitionRow], start: tuple[int, ...], only: int | None
) -> Iterator[tuple[TransitionRow, int]]:
    for row in rows:
        first = max(row.first_rank, start[2]) if (row.attempt, row.step) == start[:2] else row.first_rank
        for rank in range(first, row.last_rank + 1) if only is None else [only]:
            yield row, rank

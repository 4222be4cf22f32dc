"""Attempts, where their ranks sat, and each rank's transitions."""

from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import Connection, delete, func, select

from dashboard.model.report import RankHistory, Report
from dashboard.model.units import spans
from dashboard.store.sql import Values, add, put, rows_of
from dashboard.store.tables import ATTEMPT, ATTEMPT_NODE, PLACEMENT, TRANSITION


def write_attempts(connection: Connection, reports: Mapping[str, Report]) -> None:
    """Older attempts that a report no longer lists stay. Later ones go: late evidence has renumbered them."""
    newest = select(ATTEMPT.c.job_uid, func.max(ATTEMPT.c.number)).group_by(ATTEMPT.c.job_uid)
    for uid, stored in rows_of(connection, newest, ATTEMPT.c.job_uid, reports):
        if (attempts := reports[uid].attempts) and (last := attempts[-1].number) < stored:
            connection.execute(delete(ATTEMPT).where(ATTEMPT.c.job_uid == uid, ATTEMPT.c.number > last))
            for table in (PLACEMENT, ATTEMPT_NODE, TRANSITION):
                connection.execute(delete(table).where(table.c.job_uid == uid, table.c.attempt > last))
    rows = [
        {
            "job_uid": uid,
            "number": attempt.number,
            "started_at": attempt.started_at,
            "ended_at": attempt.ended_at,
            "stream": attempt.stream,
            "cause": attempt.verdict and attempt.verdict.cause,
            "body": msgspec.json.encode(attempt),
        }
        for uid, report in reports.items()
        for attempt in report.attempts
    ]
    put(connection, ATTEMPT, rows)


def write_histories(connection: Connection, histories: Mapping[str, Sequence[RankHistory]]) -> None:
    """Each takes the place of what was stored for its attempt."""
    keys = select(PLACEMENT.c.job_uid, PLACEMENT.c.attempt)
    stored = {tuple(row) for row in rows_of(connection, keys, PLACEMENT.c.job_uid, histories)}
    placements: list[Values] = []
    nodes: list[Values] = []
    transitions: list[Values] = []
    for uid, of_job in histories.items():
        if replaced := [history.attempt for history in of_job if (uid, history.attempt) in stored]:
            for table in (ATTEMPT_NODE, TRANSITION):
                connection.execute(delete(table).where(table.c.job_uid == uid, table.c.attempt.in_(replaced)))
        for history in of_job:
            key = {"job_uid": uid, "attempt": history.attempt}
            placements.append({**key, "seats": msgspec.json.encode(history.seats)})
            nodes += [{**key, "node": node, "ranks": ranks} for node, ranks in _ranks_by_node(history).items()]
            for step, change in enumerate(history.transitions):
                entered = {**key, "step": step, "at": change.at, "state": change.state, "basis": change.basis}
                transitions += [{**entered, "first_rank": a, "last_rank": b} for a, b in spans(change.ranks)]
    put(connection, PLACEMENT, placements)
    add(connection, ATTEMPT_NODE, nodes)
    add(connection, TRANSITION, transitions)


def _ranks_by_node(history: RankHistory) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seat in history.seats:
        if seat.node:
            counts[seat.node] += len(seat.ranks)
    return counts

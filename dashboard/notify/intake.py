"""Decides which changes of an incident become messages. It runs in the transaction that commits the verdict."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from dashboard.model.report import Report
from dashboard.model.units import utcnow
from dashboard.notify.routes import Route
from dashboard.store.outbox import enqueue_closing, enqueue_opening, first_seen, hasten_opening
from dashboard.store.writes.incidents import IncidentChange

_STILL_NEWS = timedelta(minutes=10)
_PATIENCE_WITH_UNKNOWN = 3


class Intake:
    def __init__(self, routes: Sequence[Route], settle: float, watched_since: datetime | None) -> None:
        """Jobs that ended before `watched_since` are no news. With None, as in a replay, all are."""
        self._routes, self._settle = routes, timedelta(seconds=settle)
        # Kubernetes gives whole seconds.
        self._watched_since = watched_since and watched_since.replace(microsecond=0)

    def __call__(self, connection: Connection, change: IncidentChange) -> None:
        if change.kind == "opened":
            names = [route.name for route in self._routes if route.matches(change.report)]
            if names and self._is_news(connection, change.report):
                enqueue_opening(connection, change, names, utcnow() + self._wait(change))
        elif change.kind == "changed" and self._routes:
            hasten_opening(connection, change, utcnow() + self._wait(change))
        elif change.kind in ("cleared", "ended"):
            hooks = (route for route in self._routes if route.format != "event")
            if names := [route.name for route in hooks if route.endings or change.kind == "cleared"]:
                enqueue_closing(connection, change, names)

    def _wait(self, change: IncidentChange) -> timedelta:
        """An unknown cause mostly means that the log is still on its way."""
        return self._settle * (_PATIENCE_WITH_UNKNOWN if change.incident.verdict.cause == "unknown" else 1)

    def _is_news(self, connection: Connection, job: Report) -> bool:
        """Not if it was over when first seen, unless it came and went within a short break in watching."""
        if self._watched_since is None or not job.over:
            return True
        last_attempt = job.attempts[-1].ended_at if job.attempts else None
        ended, seen = job.ended_at or last_attempt or job.deleted_at, first_seen(connection, job.uid)
        if ended is None or seen is None:
            return False
        return ended >= min(seen.replace(microsecond=0), max(self._watched_since, seen - _STILL_NEWS))

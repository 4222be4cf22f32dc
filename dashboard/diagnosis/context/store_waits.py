"""When each pod waited at the rendezvous. Its store is open only while the pod that hosts it waits there too."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from dashboard.diagnosis.context.attempts import AttemptFacts, latest
from dashboard.diagnosis.context.errors import LogEvent, shown, unrecovered_errors
from dashboard.diagnosis.context.job import JobContext


@dataclass(frozen=True)
class StoreWait:
    member: AttemptFacts
    said: list[LogEvent]
    """What it printed about the rendezvous."""
    began_at: datetime | None
    """It was not there before this. None if nothing tells."""
    gave_up_at: datetime | None

    def lateness(self, other: "StoreWait") -> float | None:
        """How many seconds after the other had given up it came. Negative if before, and None if that is not known."""
        if other.gave_up_at is None:
            return None
        if self.began_at:
            return (self.began_at - other.gave_up_at).total_seconds()
        there_by = self.member.clock(self.said[0].hit.at) if self.said else None
        return (there_by - other.gave_up_at).total_seconds() if there_by and there_by <= other.gave_up_at else None


def store_wait(ctx: JobContext, member: AttemptFacts) -> StoreWait:
    said = [m for m in unrecovered_errors(ctx, member) if "rendezvous" in m.signature.topics]
    started_at = member.started_at if member.phase and member.phase.started_at else None
    launched_at = next((m.hit.at for m in shown(ctx, member.log, "launch")), None)
    first_try = next((_first_try(m) for m in said if m.signature.cause != "dns"), None)
    began_at = latest(started_at, member.clock(launched_at), member.clock(first_try))
    gave_up = member.failed or any(m.grave for m in said)
    gave_up_at = latest(*(member.clock(m.hit.last_at or m.hit.at) for m in said)) if gave_up else None
    return StoreWait(member, said, began_at, gave_up_at)


def _first_try(timeout: LogEvent) -> datetime | None:
    """A time-out says how long it was. That is the whole wait, unless the log begins after an earlier try."""
    at, captures = timeout.hit.at, timeout.hit.captures
    if at is None or "retried" in captures:
        return None
    waited = timedelta(seconds=int(captures.get("waited_s", 0)), milliseconds=int(captures.get("waited_ms", 0)))
    return at - waited if waited else None

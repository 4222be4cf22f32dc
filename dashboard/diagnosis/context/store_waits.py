"""When each pod waited at the rendezvous. Its store is open only while the pod that hosts it waits there too."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from dashboard.diagnosis.context.attempts import AttemptFacts, latest
from dashboard.diagnosis.context.errors import LogEvent, shown, unrecovered_errors
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.facts.job import PodFacts
from dashboard.diagnosis.runtimes.launch import short_host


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
    """What a time-out states is the whole wait, unless the log begins after an earlier try."""
    at, waited = timeout.hit.at, stated_wait(timeout)
    return at - waited if at and waited and "retried" not in timeout.hit.captures else None


def stated_wait(timeout: LogEvent) -> timedelta | None:
    """How long the time-out was, if its message says so."""
    seconds, milliseconds = timeout.hit.captures.get("waited_s"), timeout.hit.captures.get("waited_ms")
    if seconds is None and milliseconds is None:
        return None
    return timedelta(seconds=int(seconds or 0), milliseconds=int(milliseconds or 0))


def dialled_pod(ctx: JobContext, failure: LogEvent) -> PodFacts | None:
    """The job's pod that the message says could not be resolved or reached."""
    return ctx.pod_on(short_host(failure.hit.captures.get("name", "")))

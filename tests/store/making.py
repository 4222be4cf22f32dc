"""Small reports and batches, committed through the real recorder."""

from datetime import UTC, datetime, timedelta

from dashboard.model.access import Viewer
from dashboard.model.observations import LogStream
from dashboard.model.report import Report, Verdict
from dashboard.store.batch import Batch, JobChange, KeptLine, StreamChange
from dashboard.store.recorder import Recorder
from dashboard.store.results import CollectorStatus

START = datetime(2026, 1, 5, 10, tzinfo=UTC)
LAUNCHER = LogStream("team", "a-launcher", "main", 0, "launcher-uid")
TENANT = Viewer(jobs=frozenset({"team"}), logs=frozenset({"team"}))
NO_LOGS = Viewer(jobs=frozenset({"team"}))
STRANGER = Viewer(jobs=frozenset({"other"}), logs=frozenset({"other"}))


def at(seconds):
    return START + timedelta(seconds=seconds)


def report(uid="a", state="running", **fields):
    usual = {"namespace": "team", "name": uid, "reported_state": "Running", "created_at": START, "kind": "MPIJob"}
    return Report(uid=uid, state=state, **usual | fields)


def verdict(cause="killed", summary="Rank 1 was killed.", **fields):
    return Verdict(cause, fields.pop("confidence", "likely"), summary, **fields)


class Writer:
    def __init__(self, store, log_lines=100_000, hooks=()):
        self.recorder = Recorder(store, log_lines, hooks)
        self.position = self.recorder.claim().position

    def next_position(self):
        self.position += 1
        return self.position

    def batch(self, jobs, now=START, **fields):
        return Batch(now=now, position=self.next_position(), status=CollectorStatus(synced=True), jobs=jobs, **fields)

    def commit(self, now=START, **changes):
        return self.recorder.commit(self.batch(changes, now))

    def reports(self, *reports, now=START, closed=False):
        self.commit(now, **{one.uid: JobChange(report=one, closed=closed) for one in reports})

    def observe(self, *observations, uid="a"):
        self.commit(**{uid: JobChange(observations=[(self.next_position(), one) for one in observations])})

    def lines(self, texts, stream=LAUNCHER, *, first=1, ranks=None, telling=(), now=START):
        """A change that adds these lines, numbered from `first`."""
        change = StreamChange(stream, self.next_position(), now, total=first + len(texts) - 1)
        for number, text in enumerate(texts, first):
            rank, marked = ranks and ranks[number - first], number in telling
            prefix = "" if rank is None else f"[{rank}] "
            line = KeptLine(self.next_position(), number, now, now, rank, False, marked, marked, "", prefix, text)
            change.lines.append(line)
        return JobChange(streams={stream.key: change})

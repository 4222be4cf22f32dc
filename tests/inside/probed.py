"""A job whose workers answer the looks that its diagnosis asks for."""

import msgspec

from dashboard.diagnosis.tracker import Tracker
from dashboard.model.access import UNRESTRICTED, for_viewer
from dashboard.model.observations import LogStatus, LogStream
from dashboard.model.samples import Memory, MetricSample, ProbeSample, RankProcess, Stack
from dashboard.model.units import format_time
from dashboard.settings.diagnosis import DiagnosisSettings
from tests.support.fed_server import _observations as observations_of
from tests.support.timelines import Story

GIB = 2**30
SPINNING = {"states": "RR", "wchan": "", "cpu_cores": 0.03}
SLEEPING = {"states": "SS", "wchan": "hrtimer_nanosleep", "cpu_cores": 0.0}
LOCKED = {"states": "SS", "wchan": "futex_wait_queue", "cpu_cores": 0.0}
GLOO = LOCKED | {"gloo": True}
IN_IO = {"states": "DD", "wchan": "rpc_wait_bit_killable", "cpu_cores": 0.0}
STOPPED = {"states": "TT", "wchan": "do_signal_stop", "cpu_cores": 0.0}
GONE = None


class Probed(Story):
    """Change `ranks`, `memory`, `stacks` or `extra` (by pod) to change what the next look finds."""

    def __init__(self, pods=2, slots=2, **options):
        super().__init__("j", pods, slots, **options)
        self.tracker = Tracker(DiagnosisSettings(stall_after=60))
        self.ranks = [SPINNING] * (pods * slots)
        self.memory = Memory(GIB, 64 * GIB, GIB, 0)
        self.stacks, self.extra, self.served = {}, {}, []
        self.submit()

    def evaluate(self):
        for row in self.rows:
            for observation in observations_of(row):
                self.tracker.apply(observation)
        self.rows.clear()
        if self._started:
            stream = LogStream(self.namespace, self.launcher, "launcher", self.restarts)
            self.tracker.apply(LogStatus(self.now, stream, "following"))
        return self.tracker.evaluate(self.uid, self.now)

    @property
    def report(self):
        return for_viewer(self.evaluate().report, UNRESTRICTED)

    @property
    def notes(self):
        return {note.id: note.text for note in self.report.notes}

    def sample(self, pod, uid, reason):
        own = [rank for rank in range(len(self.ranks)) if self.worker(rank) == pod and self.ranks[rank]]
        sample = ProbeSample(self.now, self.namespace, pod, uid, reason, memory=self.memory, sshd_ports=[22])
        sample.ranks = [RankProcess(**{"rank": rank, "pid": 40 + rank, **self.ranks[rank]}) for rank in own]
        sample.stacks = [Stack([rank], (self.stacks[rank],)) for rank in own if rank in self.stacks]
        return msgspec.structs.replace(sample, **self.extra.get(pod, {}))

    def look(self, rounds=1):
        """Serve what is wanted now, a second apart."""
        for _ in range(rounds):
            for want in self.evaluate().probes:
                assert want not in self.served, "the source would not serve it again"
                self.served.append(want)
                self.tracker.apply(self.sample(want.pod, want.pod_uid, want.reason))
            self.wait(1)
        return self

    def measure(self, **values):
        self.evaluate()
        self.tracker.apply(MetricSample(self.now, self.namespace, "j-worker-0", memory_limit_bytes=64 * GIB, **values))
        return self

    def restart_worker(self, rank):
        running = {"running": {"startedAt": format_time(self.now)}}
        return self._pod(self.worker(rank), "worker", "gpu-1", running, restartCount=1)

    def start(self):
        return self.launch().wait(2).look().train(10)

"""A source that a test feeds by hand, and a running job to feed it with."""

import asyncio
from datetime import timedelta

from dashboard.model.observations import LogLines, LogStatus, LogStream, ObjectChanged
from dashboard.model.units import format_time, utcnow
from dashboard.sources.decode import decode_mapping
from tests.support.mpijobs import LABEL, mpijob_manifest

FATAL = "mpirun noticed that process rank 1 with PID 39 on node {}-worker-1 exited on signal 11 (Segmentation fault)."


class Scripted:
    def __init__(self, *at_first):
        self._at_first = at_first
        self.evaluations = []

    async def run(self, emit, known, synced):
        self._emit, self.known = emit, known
        for observation in self._at_first:
            await emit(observation)
            await asyncio.sleep(0)
        synced()

    async def send(self, *observations):
        for observation in observations:
            await self._emit(observation)

    def steer(self, evaluation):
        self.evaluations.append(evaluation)


class RunningJob:
    """Its UID is its name."""

    def __init__(self, name):
        self.name, self._since = name, format_time(utcnow() - timedelta(seconds=2))
        self.stream = LogStream("team", f"{name}-launcher-x", "launcher", 0, f"{name}-launcher-x")
        job = mpijob_manifest(name)
        job["metadata"] = self._metadata(name)
        job["status"] = {"conditions": [{"type": "Running", "status": "True"}], "startTime": self._since}
        launcher, worker = (spec["template"]["spec"] for spec in job["spec"]["mpiReplicaSpecs"].values())
        pods = [self._pod(f"{name}-worker-{n}", "worker", worker) for n in (0, 1)]
        self._objects = [job, *pods, self._pod(self.stream.pod, "launcher", launcher)]

    def _metadata(self, name):
        return {"name": name, "namespace": "team", "uid": name, "creationTimestamp": self._since}

    def _pod(self, name, role, spec):
        labels = {LABEL + "job-name": self.name, LABEL + "job-role": role, LABEL + "operator-name": "mpi-operator"}
        running = {
            "state": {"running": {"startedAt": self._since}},
            "ready": True,
            "containerID": f"containerd://{name}",
        }
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        status["containerStatuses"] = [{"name": role, **running}]
        body = {"metadata": self._metadata(name) | {"labels": labels}, "spec": spec | {"nodeName": "n"}}
        return {"apiVersion": "v1", "kind": "Pod", "status": status, **body}

    def objects(self, deleted=False):
        return [ObjectChanged(utcnow(), decode_mapping(one), deleted) for one in self._objects]

    def status(self, state):
        return LogStatus(utcnow(), self.stream, state)

    def started(self):
        return [*self.objects(), self.prints("step 0 loss 1.0"), self.status("following")]

    def prints(self, *lines):
        stamp = format_time(now := utcnow())
        return LogLines(now, self.stream, "".join(f"{stamp} {line}\n" for line in lines).encode(), live=True)

    def crashes(self):
        return self.prints(FATAL.format(self.name))

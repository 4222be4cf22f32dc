"""A job that trains, knows all that it has printed, and can read back what a server says of it."""

import gzip
import json
import threading

from tests.monitor.scripted import FATAL
from tests.support.cluster import unique, wait_for
from tests.support.mpijobs import MpiJob, now

PATIENCE = 180
"""Seconds. Only a test that fails ever waits this long."""
_STEP_SECONDS = 0.1


class Training:
    """A context manager. The launcher prints a numbered step ten times a second while it runs."""

    def __init__(self, cluster, namespace, name, kubelet):
        self.job = MpiJob(cluster, namespace, name, kubelet=kubelet).start()
        self.printed, self.events = [], []
        self._lock, self._over = threading.RLock(), threading.Event()
        self._stepping = True
        self._thread = threading.Thread(target=self._step)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def _step(self):
        while not self._over.wait(_STEP_SECONDS):
            with self._lock:
                if self._stepping:
                    self.print(f"step {len(self.printed)} loss 0.5")

    def print(self, *lines):
        with self._lock:
            self.printed += lines
            self.job.launcher.print("".join(f"{line}\n" for line in lines))

    def fall_silent(self):
        with self._lock:
            self._stepping = False

    def rotate(self):
        """Gives how many lines went with the old file."""
        with self._lock:
            self.job.launcher.log.rotate()
            return len(self.printed)

    def crash(self):
        self.fall_silent()
        self.print(FATAL.format(self.job.name))
        self.job.launcher.finish(139)

    def retry(self):
        self.job.launcher.start()
        self._stepping = True

    def succeed(self):
        self.fall_silent()
        self.job.launcher.finish(0, phase="Succeeded")
        self.job.report("Succeeded", completionTime=now())

    def delete(self):
        self.fall_silent()
        self.job.delete()

    def record_event(self):
        job, name = self.job, unique("event")
        about = {"apiVersion": "kubeflow.org/v2beta1", "kind": "MPIJob", "namespace": job.namespace, "name": job.name}
        event = {"metadata": {"name": name}, "involvedObject": {**about, "uid": job.uid}, "message": name}
        event |= {"type": "Normal", "reason": "Noted", "count": 1, "firstTimestamp": now(), "lastTimestamp": now()}
        job.cluster.call("POST", f"/api/v1/namespaces/{job.namespace}/events", event)
        self.events.append(name)

    def on(self, server):
        return Record(self, server)


class Record:
    """What one server's API says of a job. Each attribute asks again."""

    def __init__(self, training, server):
        self._training, self._server = training, server
        self.path = f"/api/v1/jobs/{training.job.namespace}/{training.job.name}"

    def _get(self, tail="", **params):
        answer = self._server.get(self.path + tail, uid=self._training.job.uid, **params)
        assert answer.status_code in (200, 404), answer.text
        return answer

    def _all(self, tail, key):
        page = self._get(tail, limit=5000).json()
        rows = page.get(key, [])
        while page.get("next"):
            page = self._get(tail, limit=5000, cursor=page["next"]).json()
            rows += page[key]
        return rows

    @property
    def report(self):
        return self._get().json()

    @property
    def state(self):
        return self.report.get("state")

    @property
    def attempts(self):
        return [(one["number"], one["state"], gist(one["verdict"])) for one in self.report.get("attempts", [])]

    @property
    def log(self):
        return self._all("/logs", "lines")

    @property
    def lines(self):
        return [line["full"] for line in self.log]

    @property
    def transitions(self):
        return sorted(self._all("/history", "transitions"), key=lambda one: (one["attempt"], one["rank"]))

    @property
    def steps(self):
        """Each transition without its time."""
        return [(one["attempt"], one["rank"], one["state"]) for one in self.transitions]

    @property
    def incidents(self):
        return [gist(one["verdict"]) for one in self._get("/incidents").json().get("incidents", [])]

    @property
    def events(self):
        """One name for each time that the job's story tells of an event that `record_event` made."""
        bundle = self._get("/bundle")
        rows = map(json.loads, gzip.decompress(bundle.content).splitlines()) if bundle.is_success else ()
        return [row["object"]["message"] for row in rows if row.get("object", {}).get("reason") == "Noted"]

    def catch_up(self):
        """Wait until all that the job has done so far is there, and check that it is there once and in order."""
        training = self._training
        printed, events = training.printed[:], training.events[:]
        wait_for(lambda: self.state and len(self.lines) >= len(printed), PATIENCE)
        lines = self.lines
        assert lines == training.printed[: len(lines)]
        wait_for(lambda: set(events) <= set(self.events), PATIENCE)
        assert sorted(self.events) == sorted(events)
        return self

    def reach(self, *states):
        wait_for(lambda: self.state in states, PATIENCE)
        return self


def gist(verdict):
    return verdict and (verdict["cause"], verdict["culprit_ranks"])


CRASH = ("crash", [1])

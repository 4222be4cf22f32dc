"""Writes the timeline of an MPIJob of any size, as mpi-operator and Open MPI would make it.

python -m tests.support.timelines OUT.jsonl.gz [PODS [RANKS_PER_POD]]
"""

import gzip
import json
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dashboard.model.units import format_time
from tests.support.mpijobs import LABEL, mpijob_manifest

START = datetime(2026, 1, 5, 10, tzinfo=UTC)
_TAGGED = ("mpirun", "--tag-output", "python", "train.py")


class Story:
    """Each method adds rows at the story's clock, which `wait` moves on."""

    def __init__(
        self, name, pods=2, slots=1, *, namespace="ml-team", start=START, uid=None, pods_per_node=1, command=_TAGGED
    ):
        self.name, self.namespace, self.pods, self.slots = name, namespace, pods, slots
        self.uid = uid or self._uid(name)
        self.launcher = f"{name}-launcher-x7k2p"
        self.now, self.rows, self.restarts = start, [], 0
        self._created, self._pods_per_node = format_time(start), pods_per_node
        self._started = self._last_run = None
        self.manifest = mpijob_manifest(name, pods)
        self.manifest["metadata"] = self._metadata(name) | {"uid": self.uid}
        self.manifest["spec"]["slotsPerWorker"] = slots
        self._specs = [spec["template"]["spec"] for spec in self.manifest["spec"]["mpiReplicaSpecs"].values()]
        self._specs[0]["containers"][0]["command"] = list(command)
        self._specs[1]["containers"][0]["resources"] = {"limits": {"memory": "64Gi", "nvidia.com/gpu": slots}}

    def _uid(self, name):
        return str(uuid.uuid5(uuid.NAMESPACE_DNS, f"{self.namespace}/{name}"))

    def _metadata(self, name):
        return {"name": name, "namespace": self.namespace, "uid": self._uid(name), "creationTimestamp": self._created}

    def _owned(self, kind, name, labels):
        owner = {"apiVersion": "kubeflow.org/v2beta1", "kind": "MPIJob", "name": self.name, "uid": self.uid}
        metadata = self._metadata(name) | {"uid": self._uid(self.uid + name), "labels": labels}
        return {"apiVersion": "v1", "kind": kind, "metadata": metadata | {"ownerReferences": [owner]}}

    def _add(self, body, change="MODIFIED"):
        self.rows.append({"at": format_time(self.now), "type": change, "object": body})
        return self

    def _pod(self, name, role, node, state, **status):
        labels = {f"{LABEL}job-name": self.name, f"{LABEL}job-role": role, f"{LABEL}operator-name": "mpi-operator"}
        spec, ready = self._specs[role == "worker"], "running" in state
        container = {"name": role, "ready": ready, "state": state, "containerID": f"containerd://{name}"} | status
        conditions = [
            {"type": kind, "status": str(holds), "lastTransitionTime": self._created}
            for kind, holds in (("PodScheduled", True), ("Ready", ready))
        ]
        status = {"phase": "Running", "conditions": conditions, "containerStatuses": [container]}
        return self._add(self._owned("Pod", name, labels) | {"spec": spec | {"nodeName": node}, "status": status})

    def _launcher(self, state):
        run = {"restartCount": self.restarts, "containerID": f"containerd://run-{self.restarts}"}
        return self._pod(self.launcher, "launcher", "cpu-1", state, lastState=self._last_run or {}, **run)

    def worker(self, rank):
        return f"{self.name}-worker-{rank // self.slots}"

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)
        return self

    def submit(self):
        workers = [self.worker(index * self.slots) for index in range(self.pods)]
        hostfile = "".join(f"{pod}.{self.name}.{self.namespace}.svc slots={self.slots}\n" for pod in workers)
        self._add(self.manifest, "ADDED")
        self._add(
            self._owned("ConfigMap", f"{self.name}-config", {"app": self.name}) | {"data": {"hostfile": hostfile}}
        )
        self.wait(4)
        for index, pod in enumerate(workers):
            running = {"running": {"startedAt": format_time(self.now)}}
            self._pod(pod, "worker", f"gpu-{index // self._pods_per_node}", running)
        condition = {"type": "Running", "status": "True", "lastTransitionTime": format_time(self.now)}
        self.manifest = self.manifest | {"status": {"conditions": [condition]}}
        return self._add(self.manifest)

    def launch(self):
        """The first run of the launcher, or the next."""
        self.restarts += self._started is not None
        self._started = format_time(self.now)
        return self._launcher({"running": {"startedAt": self._started}})

    def say(self, text, rank=None):
        at, tag = format_time(self.now), "" if rank is None else f"[1,{rank}]<stdout>:"
        place = {"namespace": self.namespace, "pod": self.launcher, "container": "launcher", "restart": self.restarts}
        self.rows.append({"at": at, "type": "LOG", **place, "line": f"{at} {tag}{text}"})
        return self

    def all_say(self, text):
        for rank in range(self.pods * self.slots):
            self.say(text, rank)
        return self

    def train(self, steps, first=0, seconds=2):
        for step in range(first, first + steps):
            self.wait(seconds).say(f"step {step} loss {2.3 / (step + 1):.4f}", 0)
        return self

    def kill(self, rank):
        host = f"{self.worker(rank)}.{self.name}.{self.namespace}.svc"
        self.say("-" * 74)
        self.say(f"mpirun noticed that process rank {rank} with PID 39 on node {host} exited on signal 9 (Killed).")
        return self.say("-" * 74).exit(137)

    def exit(self, code):
        self.wait(0.01)
        ended = {"exitCode": code, "reason": "Error", "startedAt": self._started, "finishedAt": format_time(self.now)}
        state = {"terminated": ended | {"containerID": f"containerd://run-{self.restarts}"}}
        self._launcher(state)
        self._last_run = state
        return self

    def event(self, pod, reason, message, kind="Warning"):
        about = {"kind": "Pod", "name": pod, "namespace": self.namespace, "uid": self._uid(self.uid + pod)}
        times = dict.fromkeys(("firstTimestamp", "lastTimestamp"), format_time(self.now))
        metadata = self._metadata(f"{pod}.{reason}.{len(self.rows)}")
        body = {"involvedObject": about, "type": kind, "reason": reason, "message": message, "count": 1}
        return self._add({"apiVersion": "v1", "kind": "Event", "metadata": metadata, **body, **times}, "ADDED")

    def delete(self):
        return self._add(self.manifest, "DELETED")

    def save(self, path):
        Path(path).write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in self.rows).encode(), 1))
        return path


def crash_loop(name, pods, slots, culprit, **options):
    """Two attempts, in each of which one rank is killed."""
    story = Story(name, pods, slots, **options).submit()
    for index in range(min(pods, 600)):
        story.event(story.worker(index * slots), "Started", "Started container worker", "Normal")
    for _ in range(2):
        story.wait(8).launch().wait(5).all_say("Loading the checkpoint from /data/latest.pt").train(30).kill(culprit)
    return story.wait(1).event(story.launcher, "BackOff", "Back-off restarting failed container launcher")


if __name__ == "__main__":
    pods, slots = [*map(int, sys.argv[2:]), *(512, 8)[len(sys.argv) - 2 :]]
    crash_loop("llm", pods, slots, culprit=pods * slots * 2 // 3).save(sys.argv[1])

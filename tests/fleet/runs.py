"""Whole runs of jobs on chosen nodes, and a simulated fleet of them."""

import copy
import random
from datetime import timedelta

from dashboard.model.units import format_time
from dashboard.sources.files.saved import read_paths
from tests.support.stores import fill
from tests.support.timelines import START, Story

ECC = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
BUG = "KeyError: 'labels'"


class Run(Story):
    def __init__(self, name, nodes, *, minute=0, owner=None, slots=1, digest="sha256:aaaa", **options):
        start = START + timedelta(minutes=minute)
        uid = f"{options.get('namespace', 'ml-team')}-{name}-{minute}"
        super().__init__(name, len(nodes), slots, start=start, uid=uid, **options)
        self.nodes, self._digest = nodes, digest
        self.worker_container = self._specs[1]["containers"][0]
        if owner:
            self.manifest["metadata"]["labels"] = {"rankwatch/owner": owner}

    def _pod(self, name, role, node, state, **status):
        node = self.nodes[int(name.rpartition("-")[2])] if role == "worker" else node
        return super()._pod(name, role, node, state, imageID=f"registry.test/train@{self._digest}", **status)

    def raises(self, rank, error, times=1):
        for _ in range(times):
            self.wait(10).launch().train(2)
            for line in ("Traceback (most recent call last):", '  File "train.py", line 9, in <module>', error):
                self.say(line, rank)
            self.say("mpirun detected that one or more processes exited with non-zero status, thus causing")
            self.say(f"  Process name: [[4242,1],{rank}]").say("  Exit code:    1").exit(1)
        return self

    def end(self, outcome="Failed"):
        at = format_time(self.wait(1).now)
        status = {"conditions": [{"type": outcome, "status": "True", "lastTransitionTime": at}], "completionTime": at}
        self._add(self.manifest | {"status": status})
        for row in [row for row in self.rows if row.get("object", {}).get("kind") == "Pod"][: self.pods]:
            self.wait(0.01)._add(copy.deepcopy(row["object"]), "DELETED")
        return self

    def succeeds(self):
        launcher = self.submit().launch().train(2).exit(0).rows[-1]["object"]["status"]
        launcher["phase"] = "Succeeded"
        launcher["containerStatuses"][0]["state"]["terminated"]["reason"] = "Completed"
        return self.end("Succeeded")

    def fails(self, rank, error, times=1):
        return self.submit().raises(rank, error, times).end()


def save(runs, folder):
    """As one timeline. Gives its path and its last moment."""
    whole = Story("all")
    whole.rows = [row for run in sorted(runs, key=lambda run: run.now) for row in run.rows]
    return whole.save(folder / "fleet.jsonl.gz"), max(run.now for run in runs)


def load(store, runs, folder, later=0):
    """Through the readers, the diagnosis and the monitor. Gives the time that they were judged at."""
    path, last = save(runs, folder)
    saved = read_paths([path], until=last + timedelta(seconds=later))
    fill(store, saved, saved)
    return saved.now


def simulated_fleet(seed, *, with_bad_node=True):
    """200 nodes and 20 users. Gives the runs and the bad node, which fails about three jobs in four.

    One user's jobs all fail, some with an error that a node could cause; others have bugs and rare real faults.
    """
    chance = random.Random(seed)
    nodes = [f"gpu-{number}" for number in range(200)]
    bad, favourite = chance.sample(nodes, 2)
    runs = []

    def run(name, user, seats):
        runs.append(Run(name, seats, minute=len(runs) * 20, namespace=f"team-{user % 5}", owner=f"user-{user}"))
        return runs[-1]

    # Twelve rounds, in each of which every node gets one job.
    for seats in [
        order[n : n + 10] for order in (chance.sample(nodes, 200) for _ in range(12)) for n in range(0, 200, 10)
    ]:
        job, luck = run(f"job-{len(runs)}", chance.randrange(1, 20), seats), chance.random()
        if with_bad_node and bad in seats and luck < 0.75:
            job.fails(seats.index(bad), ECC)
        elif luck < 0.1:
            job.fails(chance.randrange(10), ECC if luck < 0.02 else BUG)
        else:
            job.succeeds()
    for _ in range(10):
        suffix = "".join(chance.choices("bcdfghjklmnpqrstvwxz2456789", k=5))
        run(f"stubborn-{suffix}", 0, [favourite, chance.choice(nodes)]).fails(0, ECC, times=2)
    for number in range(10):
        run(f"buggy-{number}", 0, [favourite, chance.choice(nodes)]).fails(0, BUG, times=10 if number == 0 else 1)
    for number in range(40):
        run(f"sweep-{number}", 0, chance.sample(nodes, 2)).fails(0, ECC)
    return runs, bad

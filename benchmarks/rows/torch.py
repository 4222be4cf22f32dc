"""A PyTorchJob in which each of 512 pods has its own log."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure, Pair, check, settle
from benchmarks.rig.objects import JobShape
from benchmarks.rig.output import torch_error, torch_lines
from benchmarks.rig.processes import serving
from benchmarks.rig.releases import THIS
from benchmarks.rig.run import Run
from benchmarks.rig.verdicts import blame


def torch(run: Run) -> Iterator[Figure]:
    fleet, job = run.fleet, JobShape("team-0", "torch", run.scaled(512, 4), 8)
    culprit = job.ranks * 3 // 4 + 1
    fleet.install_pytorch()
    with serving(THIS, "--kubeconfig", fleet.kubeconfig) as server:
        time.sleep(2)
        idle = server.process.megabytes
        logs = fleet.start_torch(job)
        for step in range(run.scaled(15, 4)):
            for pod, log in enumerate(logs):
                log.write(torch_lines(range(pod * job.slots, (pod + 1) * job.slots), step))
            time.sleep(1)
        settle("state of the torch job", lambda: server.json(job.report)["state"], "running")
        check("ranks of the torch job", len(server.json(job.report)["ranks"]), job.ranks)
        followed, began = server.process.peak_megabytes, time.monotonic()
        logs[culprit // job.slots].write(torch_error(culprit, culprit=True))
        time.sleep(0.5)
        for pod, log in enumerate(logs):
            if pod != culprit // job.slots:
                log.write(torch_error(pod * job.slots, culprit=False))
        fleet.fail_torch(job, logs)
        settle("it has a verdict", lambda: blame(server.json(job.report)) is not None, True)
        check("its first verdict", blame(server.json(job.report)), ("application-error", [culprit]))
        took = time.monotonic() - began
        page = server.time_page(f"{job.page}/logs", "Connection closed by peer")
        peak = server.process.peak_megabytes
    grown = f"+{followed - idle:.0f} MB; +{peak - idle:.0f} MB once it has failed"
    yield Figure(
        f"A torch job of {job.workers} pods, followed",
        Pair(grown),
        "under 150 MB more",
        peak - idle < 150,
        f"the idle server: {idle:.0f} MB",
    )
    yield Figure("One rank's exception to the verdict that names it", Pair(f"{took:.1f} s"))
    yield Figure("Its merged logs page", Pair(str(page)))

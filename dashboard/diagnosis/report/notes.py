"""Warnings that are no verdict: risky manifests, harmless but telling messages, and limits of what was seen."""

from collections.abc import Iterator
from itertools import pairwise

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import failed_launches, good_end, log_events, shown, unrecovered_errors
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.placement import placement_of
from dashboard.diagnosis.context.stage import queue_reason, stage_of
from dashboard.diagnosis.context.unfollowed import tails_are_awaited
from dashboard.diagnosis.context.wording import fill_all, job_values
from dashboard.diagnosis.facts.job import LAST_KEPT
from dashboard.diagnosis.phrases import counted, gist, listed, sentence
from dashboard.diagnosis.report.probe_notes import probe_notes
from dashboard.diagnosis.report.progress_notes import progress_notes
from dashboard.diagnosis.rules.finding import HEALING_CAUSES
from dashboard.diagnosis.rules.launching import mesh_proxy
from dashboard.diagnosis.selection.job import Conclusion
from dashboard.model.access import from_log
from dashboard.model.report import Note
from dashboard.model.units import format_duration

_EVENT_DELAY = 30
_RDMA = ("rdma", "efa", "mlnx", "mellanox", "sriov", "infiniband", "roce", "hostdev")


def notes(ctx: JobContext, conclusion: Conclusion, run: AttemptFacts | None) -> list[Note]:
    verdict = conclusion.verdict
    found = [
        *_about_the_job(ctx, conclusion),
        *progress_notes(ctx, verdict),
        *_about_the_manifest(ctx, conclusion),
        *_about_the_log(ctx, conclusion),
        *_about_placement(ctx, run),
        *_about_sight(ctx),
        *probe_notes(ctx, verdict),
    ]
    return list({(note.id, note.text): note for note in found}.values())


def _about_the_job(ctx: JobContext, conclusion: Conclusion) -> Iterator[Note]:
    verdict = conclusion.verdict
    if stage_of(ctx) == "queued":
        yield Note("queued", queue_reason(ctx) or "")
    for before, after in pairwise(ctx.attempts if len(ctx.attempts) >= LAST_KEPT else ()):
        if after.number - before.number > 2:
            missing = f"Attempts {before.number + 1} to {after.number - 1}"
            yield Note("attempts-missing", f"{missing} are left out. Of so many, only the first and the last are kept.")
            break
    if ctx.teardown_at and not ctx.job.outcome and conclusion.state != "succeeded":
        yield Note("deleted", f"The job was deleted while it was {conclusion.state}.")
    failures = [f for run, f in conclusion.findings.items() if f and run.failed and (run.log and run.log.lines)]
    same = [f for f in failures if verdict and (f.cause, f.ranks) == (verdict.cause, verdict.ranks)]
    own_fault = verdict is not None and verdict.family in ("rank", "launch")
    if own_fault and len(same) > 1 and same[-2:] == failures[-2:]:
        every = "Every attempt that was seen" if len(same) == len(failures) else "Attempt after attempt"
        yield Note(
            "retries-fail-alike",
            f"{every} failed in the same way ({counted(len(same), 'time')}), so retrying will not help.",
        )
    if (
        verdict is None
        and conclusion.state in ("starting", "pending")
        and any(f and f.heals for f in conclusion.findings.values())
    ):
        yield Note(
            "early-retries",
            "The launcher tried before every worker could be reached. That is normal at first; "
            "`launcherCreationPolicy: WaitForWorkersReady` avoids it."
            if ctx.has_launcher
            else "A pod tried to join before the first pod could be reached. That is normal at first.",
        )
    if verdict is None and conclusion.state == "pending":
        names = {pod.name for pod in ctx.pods if pod.pod.status.phase == "Pending"}
        conditions = (state for pod in ctx.pods for state in pod.pod.status.conditions)
        if gates := sorted({gate.name for pod in ctx.pods for gate in pod.pod.spec.scheduling_gates}):
            gated = listed(sorted(pod.name for pod in ctx.pods if pod.pod.spec.scheduling_gates))
            yield Note("waiting", f"{gated} cannot be scheduled until a controller lifts the gate {listed(gates)}.")
        elif event := next((e for e in reversed(ctx.events) if e.involved_object.name in names), None):
            yield Note(
                "waiting", sentence(f"{listed(sorted(names))} cannot start yet: {gist(event.message)}", capital=False)
            )
        elif names and (refusal := next((c.message for c in conditions if c.reason == "Unschedulable"), "")):
            yield Note("waiting", sentence(f"{listed(sorted(names))} cannot start yet: {gist(refusal)}", capital=False))
        elif names and not ctx.facts.marks and ctx.due(ctx.job.metadata.creation_timestamp, _EVENT_DELAY):
            fetch = "Its events say why: add the output of `kubectl describe pod {pod} -n {namespace}`."
            why = fill_all([fetch], job_values(ctx, sorted(names)))
            yield Note("no-events", " ".join([f"{listed(sorted(names))} cannot start yet.", *why]))


def _about_the_manifest(ctx: JobContext, conclusion: Conclusion) -> Iterator[Note]:
    """What `rankwatch lint` finds, less the guesses that the live job has disproved."""
    verdict = conclusion.verdict
    disproved = {"no-gang"} if ctx.companion("PodGroup") or ctx.companion("Workload") else set()
    if ctx.newest and shown(ctx, ctx.newest.log, "worker-login"):
        disproved |= {"worker-command", "ranks-on-launcher"}
    for issue in ctx.lint_issues:
        if issue.id not in disproved and not (verdict and issue.text in verdict.advice):
            yield Note(issue.id, issue.text)
    if not ctx.lint_issue("sidecar") and not (verdict and verdict.cause == "sidecar") and (proxy := mesh_proxy(ctx)):
        yield Note(
            "sidecar",
            f"A service mesh has put {proxy.quote} into the pods. It can block MPI's connections and keep a "
            "finished job alive, so turn injection off in both pod templates.",
        )


def _about_the_log(ctx: JobContext, conclusion: Conclusion) -> Iterator[Note]:
    run = ctx.newest
    if run is None:
        return
    heard = log_events(ctx, run.log)
    for message in heard:
        if message.signature.note:
            captured = {name: from_log(gist(value)) for name, value in message.hit.captures.items()}
            yield from (
                Note(message.signature.id, text)
                for text in fill_all([message.signature.note], {**job_values(ctx), **captured})
            )
    spec = ctx.job.worker.spec if ctx.job.worker else None
    rdma = [name for name in spec.demand() if any(word in name.lower() for word in _RDMA)] if spec else []
    if rdma and shown(ctx, run.log, "sockets") and not shown(ctx, run.log, "rdma"):
        yield Note(
            "nccl-sockets",
            f"The workers ask for {rdma[0]}, but NCCL fell back to TCP sockets, which is far slower. Check that "
            "the image has libibverbs or the network's NCCL plugin, that the container may lock memory "
            "(IPC_LOCK), and NCCL_IB_DISABLE.",
        )
    if conclusion.verdict is None and not run.alive and (closing := good_end(ctx, run)) and run.phase is None:
        yield Note("ends-well", f"The log ends well: {from_log(gist(closing.quote, 200))}.")
    if conclusion.verdict is None and (count := failed_launches(ctx, run)) and not unrecovered_errors(ctx, run):
        yield Note("launched-again", f"The ranks failed {counted(count, 'time')} in this log, and were launched again.")
    causes = [m for m in heard if m.signature.role == "cause" and m.signature.cause not in HEALING_CAUSES]
    if conclusion.verdict is None and causes and not run.over:
        pending = any(m.hit is causes[-1].hit for m in unrecovered_errors(ctx, run))
        words = from_log(gist(causes[-1].hit.quote.partition("\n")[0], 200))
        yield Note(
            "error-logged",
            f"The job logged an error and {'has shown no work since' if pending else 'carried on'}: {words}.",
        )


def _about_placement(ctx: JobContext, run: AttemptFacts | None) -> Iterator[Note]:
    placement, launch = placement_of(ctx, run), ctx.launch
    if placement.outer is not None:
        yield Note("torchrun-ranks", "Each MPI process is a torchrun, so the ranks shown are PyTorch's, not mpirun's.")
    if launch.elastic:
        yield Note("elastic-ranks", "The job is elastic: ranks are assigned anew whenever a worker comes or goes.")
    if placement.basis == "unknown" and ctx.job.manifest and not ctx.has_launcher:
        if placement.hosts:
            yield Note("placement-unknown", "Only the ranks that the logs or the probe have shown are placed on pods.")
    elif placement.basis == "unknown" and ctx.job.manifest and placement.hosts:
        why = (
            "mpirun is called from a script that rankwatch cannot see"
            if not launch.seen
            else "the launch command cannot be read in full"
        )
        yield Note(
            "placement-unknown",
            f"Which pod hosts which rank is a guess, since {why}. Open MPI's `--display-map` or `NCCL_DEBUG=INFO` "
            "would print it.",
        )
    elif placement.basis == "unknown" and not ctx.job.manifest:
        yield Note(
            "placement-unknown",
            "The job's manifest is not in the input, so only what the log says of ranks and pods is known.",
        )


def _about_sight(ctx: JobContext) -> Iterator[Note]:
    gaps = ctx.facts.head.gaps
    for gap in gaps:
        if gap.end is None and not ctx.job.outcome and not ctx.teardown_at:
            what = "the cluster" if gap.what == "*" else gap.what
            yield Note("blind", sentence(f"rankwatch cannot see {what}. {gap.reason}", capital=False))
    blind = sum((gap.end - gap.start).total_seconds() for gap in gaps if gap.end and gap.what in ("*", "pods"))
    if blind >= 30:
        yield Note(
            "gap",
            f"rankwatch could not see this job for {format_duration(blind)} in all. Attempts in that time may be "
            "missing.",
        )
    run = ctx.newest
    if run and tails_are_awaited(ctx, run):
        yield Note("fetching-logs", "Something has failed. The last lines of the job's other pods are being fetched.")
    if lossy := next((other.log for other in reversed(ctx.attempts) if other.log and other.log.loss), None):
        yield Note("log-incomplete", sentence(lossy.loss))
    if run and run.alive and run.log and run.log.state == "unavailable":
        yield Note(
            "log-unavailable",
            sentence(f"The log of {run.pod.name} cannot be read, so silence is not judged. {run.log.reason}"),
        )
    elif run and run.alive and run.log and run.log.output and not run.log.output_at and ctx.judge_waits:
        yield Note(
            "no-timestamps",
            "The log has no timestamps, so silence cannot be judged. Save it with `kubectl logs --timestamps`.",
        )
    if not ctx.judge_waits and not ctx.job.outcome:
        yield Note(
            "no-time", "Judged at the newest time in the input. Silence and waits cannot be judged without `--at`."
        )

"""Every rule, and how they are run."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.stage import Stage, stage_of
from dashboard.diagnosis.rules.admission import (
    gang_without_launcher,
    held_by_quota,
    incomplete_gang,
    operator_idle,
    refused,
)
from dashboard.diagnosis.rules.auxiliary import auxiliary_failed
from dashboard.diagnosis.rules.containers import held_open_by_sidecar, not_starting
from dashboard.diagnosis.rules.disruptions import disrupted_attempt, last_disruption, worker_down
from dashboard.diagnosis.rules.ending import deadline_passed, stated_eviction, stated_failure
from dashboard.diagnosis.rules.finding import Finding
from dashboard.diagnosis.rules.hardware import gpu_reports
from dashboard.diagnosis.rules.launcher import launcher_died, unexplained
from dashboard.diagnosis.rules.launching import mesh_in_the_way
from dashboard.diagnosis.rules.locality import ran_on_launcher
from dashboard.diagnosis.rules.logged_errors import logged_errors, recovered_error
from dashboard.diagnosis.rules.pod_exits import missing_peer, signalled_peer, unexplained_group, wordless_exit
from dashboard.diagnosis.rules.process_exits import closing_complaint, process_exit
from dashboard.diagnosis.rules.queues import (
    evicted_during,
    evicted_now,
    given_up,
    incomplete_pod_group,
    never_resumed,
    queue_refused,
    refused_by_yunikorn,
)
from dashboard.diagnosis.rules.rendezvous import failed_rendezvous
from dashboard.diagnosis.rules.scheduling import gang_too_large, unscheduled
from dashboard.diagnosis.rules.scripts import launch_script
from dashboard.diagnosis.rules.silence import silent_hang, stopped_rank

Result = Finding | Iterable[Finding] | None

LOG_READERS: list[Callable[[JobContext, AttemptFacts], Result]] = [
    closing_complaint, logged_errors, process_exit, recovered_error, wordless_exit,
]  # fmt: skip
"""Each is given one container run, with one log. A job with no launcher has one for every pod."""

ATTEMPT_RULES: list[Callable[[JobContext, AttemptFacts], Result]] = [
    disrupted_attempt, evicted_during, failed_rendezvous, gpu_reports, launch_script, launcher_died,
    mesh_in_the_way, missing_peer, ran_on_launcher, signalled_peer, silent_hang, stopped_rank, unexplained,
    unexplained_group,
]  # fmt: skip

JOB_RULES: list[tuple[Callable[[JobContext], Result], set[Stage]]] = [
    (auxiliary_failed, {"active", "failed"}),
    (deadline_passed, {"failed"}),
    (evicted_now, {"queued"}),
    (gang_too_large, {"queued"}),
    (gang_without_launcher, {"queued", "active", "failed"}),
    (given_up, {"failed"}),
    (held_by_quota, {"queued"}),
    (held_open_by_sidecar, {"active", "failed"}),
    (incomplete_gang, {"queued"}),
    (incomplete_pod_group, {"active"}),
    (last_disruption, {"failed"}),
    (never_resumed, {"queued"}),
    (not_starting, {"active", "failed"}),
    (operator_idle, {"active", "failed"}),
    (queue_refused, {"queued"}),
    (refused, {"queued", "active", "failed"}),
    (refused_by_yunikorn, {"active", "failed"}),
    (stated_eviction, {"active"}),
    (stated_failure, {"failed"}),
    (unscheduled, {"queued", "active", "failed"}),
    (worker_down, {"active", "failed"}),
]
"""Each with the stages of a job's life in which it applies."""


def attempt_findings(ctx: JobContext, run: AttemptFacts) -> list[Finding]:
    findings = [finding for rule in ATTEMPT_RULES for finding in _each(rule(ctx, run))]
    for each in run.runs:
        if each.failed or (each.log and (each.log.hits or each.log.complaints)):
            findings += [replace(f, stream=each.stream) for rule in LOG_READERS for f in _each(rule(ctx, each))]
    return [replace(finding, attempt=run.number) for finding in findings]


def job_findings(ctx: JobContext) -> list[Finding]:
    return [finding for rule, stages in JOB_RULES if stage_of(ctx) in stages for finding in _each(rule(ctx))]


def _each(result: Result) -> Iterable[Finding]:
    return [result] if isinstance(result, Finding) else result or ()

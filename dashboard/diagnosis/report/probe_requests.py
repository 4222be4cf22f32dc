"""Which pods to look into now: on suspicion, and once early in each attempt."""

from datetime import datetime

from dashboard.diagnosis.context.attempts import AttemptFacts
from dashboard.diagnosis.context.errors import ended_by_log
from dashboard.diagnosis.context.job import JobContext
from dashboard.diagnosis.context.output import has_rhythm, quiet_for, silent_since, stall_threshold
from dashboard.diagnosis.context.progress import slow_stretch
from dashboard.diagnosis.context.samples import occasion_of, probe_reason, probes_in
from dashboard.diagnosis.facts.job import PodFacts
from dashboard.diagnosis.probe.hangs import STOPPED_SECONDS, stopped_samples
from dashboard.diagnosis.probe.oom_counter import restarted_after, suspects
from dashboard.diagnosis.probe.pressure import may_be_cache, worth_watching
from dashboard.diagnosis.probe.stragglers import LOOKS
from dashboard.diagnosis.rules.finding import Finding
from dashboard.diagnosis.runtimes.launch import LOCAL_HOSTS
from dashboard.model.samples import ProbeSample, ProbeWant

_EARLY = (1, 4, 15, 60, 300)
"""Seconds into an attempt. The later ones are for a pod on which no rank has appeared yet."""
_SILENCE_PAUSE = (15, 3600)
_STOPPED_PAUSE = (STOPPED_SECONDS, 120)
_MEMORY_PAUSE = 30
_SLOW_PAUSE = (3, 600)
_AHEAD_OF_A_HANG = 0.7


def probe_requests(ctx: JobContext, verdict: Finding | None) -> list[ProbeWant]:
    if ctx.teardown_at or not ctx.attempts:
        return []
    wants = _after_failure(ctx, verdict) if verdict else []
    run = ctx.attempts[-1]
    if run.alive:
        looks = probes_in(ctx, run)
        hangs = verdict is not None and verdict.attempt == run.number and _lingers(ctx, run, verdict)
        quiet = (verdict.since or ctx.now) if verdict and hangs else None if verdict else _doubtful_silence(ctx, run)
        slow = None if verdict else slow_stretch(ctx, run)
        for pod in _running_hosts(ctx, run):
            own = looks.get(pod.uid, [])
            suspicion = (quiet and _in_silence(ctx, quiet, own)) or (slow and _in_slowdown(ctx, slow.since, own))
            occasion = suspicion or _follow_up(ctx, own) or _early(ctx, run, own)
            if not occasion and own and may_be_cache(ctx.facts.samples[pod.uid]) and ctx.due(own[-1].at, _MEMORY_PAUSE):
                occasion = "memory"
            if occasion:
                wants.append(_want(ctx, pod, probe_reason(occasion, run, own[-1] if own else None)))
    return wants


def _want(ctx: JobContext, pod: PodFacts, why: str, urgent: bool = False) -> ProbeWant:
    return ProbeWant(ctx.namespace, pod.name, pod.uid, pod.pod.spec.main.name, why, urgent)


def _running_hosts(ctx: JobContext, run: AttemptFacts) -> list[PodFacts]:
    names = {host.name for host in ctx.launch.hosts}
    on_launcher = ctx.job.launcher_as_worker or not names.isdisjoint({run.pod.host, *LOCAL_HOSTS})
    hosts = [*ctx.workers, *([run.pod] if on_launcher or not ctx.workers else [])]
    return [pod for pod in hosts if pod.is_running]


def _after_failure(ctx: JobContext, verdict: Finding) -> list[ProbeWant]:
    run = ctx.attempt(verdict.attempt)
    killed = verdict.signal in (7, 9)
    if run is None or not (killed or verdict.family == "launch"):
        return []
    why, looks, at = probe_reason("kill" if killed else "launch", run), probes_in(ctx, run), verdict.since or ctx.now
    return [
        _want(ctx, pod, why, urgent=killed)
        for pod in suspects(ctx, run, verdict.pods)
        if pod.is_running and not (killed and restarted_after(pod, at))
        if all(look.reason != why for look in looks.get(pod.uid, ()))
    ]


def _within(seconds: float, bounds: tuple[int, int]) -> float:
    return min(max(seconds, bounds[0]), bounds[1])


def _lingers(ctx: JobContext, run: AttemptFacts, verdict: Finding) -> bool:
    """It hangs, or a rank has failed and nothing has ended the others."""
    return verdict.cause == "hang" or (verdict.family == "rank" and not ended_by_log(ctx, run))


def _doubtful_silence(ctx: JobContext, run: AttemptFacts) -> datetime | None:
    """When a job with no rhythm fell silent, if that is about to count as a hang. Busy ranks would speak against it."""
    since, threshold = silent_since(ctx, run), stall_threshold(ctx, run)
    if since is None or threshold is None or has_rhythm(ctx, run):
        return None
    return since if quiet_for(ctx, run, since, threshold * _AHEAD_OF_A_HANG) else None


def _in_slowdown(ctx: JobContext, since: datetime, looks: list[ProbeSample]) -> str:
    """A few looks some seconds apart, and then one now and again."""
    slow = [look for look in looks if occasion_of(look) == "slow" and look.at >= since]
    hurry = len(slow) < LOOKS + 2 and not (slow and slow[-1].problem)
    return "slow" if not slow or ctx.due(slow[-1].at, _SLOW_PAUSE[0] if hurry else _SLOW_PAUSE[1]) else ""


def _in_silence(ctx: JobContext, since: datetime, looks: list[ProbeSample]) -> str:
    """Two looks at once, then at ever longer pauses."""
    quiet = [look for look in looks if occasion_of(look) == "silence" and look.at >= since]
    if not quiet or (len(quiet) == 1 and not quiet[0].problem):
        return "silence"
    pause = _within((quiet[-1].at - quiet[0].at).total_seconds(), _SILENCE_PAUSE)
    return "silence" if ctx.due(quiet[-1].at, pause) else ""


def _follow_up(ctx: JobContext, looks: list[ProbeSample]) -> str:
    """What the last look found may pass, or get worse."""
    if stopped := stopped_samples([look for look in looks if not look.problem]):
        pause = _within((looks[-1].at - stopped[0].at).total_seconds(), _STOPPED_PAUSE)
        return "stopped" if ctx.due(looks[-1].at, pause) else ""
    return "memory" if worth_watching(looks) and ctx.due(looks[-1].at, _MEMORY_PAUSE) else ""


def _early(ctx: JobContext, run: AttemptFacts, looks: list[ProbeSample]) -> str:
    if not looks:
        return "early" if ctx.due(run.started_at, _EARLY[0]) else ""
    if run.started_at is None or len(looks) >= len(_EARLY) or any(look.ranks for look in looks):
        return ""
    if len(looks) > 1 and looks[-1].problem:
        return ""
    first_output = run.log and run.clock(run.log.first_output_at)
    if first_output and first_output > looks[-1].began:
        return "early"
    age = (looks[-1].began - run.started_at).total_seconds()
    later = next((seconds for seconds in _EARLY[len(looks) :] if seconds > age), None)
    return "early" if later is not None and ctx.due(run.started_at, later) else ""

"""The attempts of a job with no launcher. Each is one run of the whole group of pods."""

import dataclasses
from datetime import datetime, timedelta
from itertools import zip_longest

from dashboard.diagnosis.context.attempts import (
    AttemptFacts,
    container_runs,
    got_going,
    hold_seconds,
    latest,
    main_logs,
)
from dashboard.diagnosis.context.cleanup import Cleanup
from dashboard.diagnosis.facts.job import FIRST_KEPT, LAST_KEPT, JobFacts, PodFacts
from dashboard.diagnosis.logs.record import LogFacts
from dashboard.diagnosis.progress.summary import best_log
from dashboard.model.objects import Phase
from dashboard.model.units import EPOCH

_WENT_ON = 10
"""Seconds of the group's work after which an error that is not fatal was survived."""
_NEW_STEPS = 3
_LAST_LINES = timedelta(seconds=1)
_OUTLIVED = timedelta(seconds=30)
"""A victim dies within this time of the culprit, or else waits in a collective."""


def node_order(pod: PodFacts) -> tuple[int, int, str]:
    """By node rank where the pod's command fixes it, else as the job lists its pods."""
    member = pod.pod.member
    fixed = member.torchrun.node_rank if member and member.torchrun else None
    if fixed is not None:
        return 0, fixed, pod.host
    return (0 if member and member.group.lower() == "master" else 1), (member and member.index) or 0, pod.host


def list_groups(facts: JobFacts, cleanup: Cleanup, until: datetime | None) -> list[AttemptFacts]:
    """Oldest first. An attempt begins when a pod that is already in the last one runs again."""
    logs = main_logs(facts)
    pods = sorted((pod for pod in facts.pods.values() if pod.role == "worker"), key=node_order)
    runs = [run for pod in pods for run in container_runs(pod, logs.get(pod.uid, {}), _generation(pod))]
    runs = [run for run in runs if not (until and run.started_at and run.started_at > until)]
    cleanup.mark_stopped(runs)
    places = {host: place for place, host in enumerate(dict.fromkeys(pod.host for pod in pods))}
    timed = all(run.started_at for run in runs)
    rounds: list[dict[str, AttemptFacts]] = []
    for run in sorted(runs, key=lambda run: (_generation(run.pod), timed and run.started_at, run.restart)):
        last = rounds[-1] if rounds else {}
        if not last or run.pod.host in last or _generation(run.pod) != _generation(next(iter(last.values())).pod):
            rounds.append({})
        rounds[-1][run.pod.host] = run
    groups: list[AttemptFacts] = []
    before: dict[str, AttemptFacts] = {}
    for index, own in enumerate(rounds):
        began = min(filter(None, (run.started_at for run in own.values())), default=None)
        first = next(iter(own.values()))
        carried = {
            host: dataclasses.replace(run, carried_over=True)
            for host, run in before.items()
            if host not in own and _generation(run.pod) == _generation(first.pod) and _lived_on(run, began)
        }
        before = {**carried, **own}
        number = max(groups[-1].number + 1 if groups else 1, *(run.number for run in own.values()))
        members = sorted(before.values(), key=lambda run: places[run.pod.host])
        groups += _split_at_restarts(facts, _group(facts, number, members, began, newest=index == len(rounds) - 1))
    return [*groups[:FIRST_KEPT], *groups[FIRST_KEPT:][-LAST_KEPT:]]


def _generation(pod: PodFacts) -> int:
    return pod.pod.member.restart if pod.pod.member else 0


def _lived_on(run: AttemptFacts, moment: datetime | None) -> bool:
    end = run.stopped_at or run.ended_at
    margin = timedelta() if run.succeeded else _OUTLIVED
    return not (run.over or run.stopped_at) or bool(end and moment and end > moment + margin)


def _group(
    facts: JobFacts, number: int, members: list[AttemptFacts], began: datetime | None, newest: bool
) -> AttemptFacts:
    job, counting = facts.job, best_log(facts.progress, (run.stream for run in members))
    lead = max(members, key=lambda run: (run.stream == counting, run.log.progress if run.log else -1))
    failed = sorted((run for run in members if run.failed), key=lambda run: run.ended_at or EPOCH)
    alive = [run for run in members if run.alive]
    least = job.torchrun.min_nodes if job.elastic and job.torchrun else None
    finished = [run for run in members if run.succeeded]
    if least and newest and len(alive) + len(finished) >= least:
        failed = []  # It goes on without them.
    stopped = [run for run in members if run.stopped_at]
    # A controller may call the job a success as soon as its first node ends.
    telling = failed or (finished if job.outcome == "succeeded" else None) or alive or stopped or finished or [lead]
    first = telling[0]
    group = AttemptFacts(number, lead.pod, lead.restart, first.phase, lead.log, lead.lag, began, members=members)
    group.over, group.stopped_at = first.over, first.stopped_at
    if first.over:
        group.ended_at = (
            first.ended_at
            if alive
            else latest(*(run.ended_at for run in members if not run.stopped_at)) or first.ended_at
        )
    elif not newest:
        group.over = True
    for member in members:
        member.group, member.number = group, number
    return group


def _split_at_restarts(facts: JobFacts, group: AttemptFacts) -> list[AttemptFacts]:
    """torchrun can start all ranks again inside the running containers. Each such run is an attempt too."""
    groups = []
    began, members, number = group.started_at, group.members, group.number
    for at in _restarts(group):
        resized_at = _resized_at(members, began, at) if facts.job.elastic else None
        ended = [
            dataclasses.replace(run, phase=Phase(), ended_at=at, over=True, stopped_at=resized_at, restarted=True)
            for run in members
            if not run.began_after(at)
        ]
        groups.append(_group(facts, number, ended, began, newest=False))
        began, number = at, number + 1
        left = [run for run in members if not (run.stopped_at and run.stopped_at < at)] or members
        members = [dataclasses.replace(run, restarted_at=at) for run in left]
    if not groups:
        return [group]
    newest = _group(facts, number, members, began, newest=not group.over)
    return [*groups, newest]


def _resized_at(members: list[AttemptFacts], began: datetime | None, restart: datetime) -> datetime | None:
    """When a node was added or scaled away shortly before a restart, which is then no failure."""
    earliest = latest(began and began + _OUTLIVED, restart - 10 * _OUTLIVED) or restart
    changes = (at for run in members for at in (run.started_at, run.stopped_at) if at and earliest <= at <= restart)
    return min(changes, default=None)


def _restarts(group: AttemptFacts) -> list[datetime]:
    """The end of each series of exits that the pod which prints the steps suffered from too, and then worked past."""
    # torchrun ends every rank of a pod with the first, so a few steps after that are those of a new start.
    own = group.log.hits if group.log else []
    worked_past = [hit for hit in own if hit.steps and (not hit.needs or (hit.severity == "ended" and hit.steps >= 5))]
    if not worked_past:
        return []
    hits = ((run, hit) for run in group.members if run.log for hit in run.log.hits if hit.severity == "ended")
    exits = sorted(at for run, hit in hits if (at := run.clock(hit.at)) and not group.began_after(at))
    ends = [at for at, later in zip_longest(exits, exits[1:]) if not later or later - at > _OUTLIVED]
    survived = [at for hit in worked_past if (at := group.clock(hit.last_at))]
    return [end + _LAST_LINES for end in ends if any(abs(end - at) <= 2 * _OUTLIVED for at in survived)]


def has_stepped(facts: JobFacts, group: AttemptFacts) -> bool:
    """Whether some pod prints steps, which no rank takes before all have met."""
    return any(_stepped_in(facts, group, member) for member in group.members if member.log)


def _stepped_in(facts: JobFacts, group: AttemptFacts, member: AttemptFacts) -> bool:
    """A pod that waits while others restart is in several attempts. Its steps belong to the one in which they began."""
    steps = facts.progress.get(member.stream)
    if not (steps and steps.series):
        return False
    first_at = member.clock(steps.counter.first.at) if steps.counter else None
    if first_at is None or group.started_at is None:
        return not member.carried_over
    ends = (run.ended_at for run in group.members if run.failed and run.ended_at) if group.failed else ()
    if not member.failed and any(first_at > end + _LAST_LINES for end in ends):
        return False
    return not member.carried_over or first_at > group.started_at


def restarted_after(log: LogFacts) -> int:
    """In a pod's log with no times, the last line before torchrun started ranks that then worked. 0 if none.

    torchrun reports an exit only when all of the pod's ranks are gone, so steps after that are a new run's.
    """
    ends = (hit.line for hit in log.hits if hit.severity == "ended" and hit.steps >= _NEW_STEPS)
    return 0 if log.stamped else max(ends, default=0)


def outlasted(facts: JobFacts, run: AttemptFacts, at: datetime | None, fatal: bool, failed: bool) -> bool:
    """Whether the group got past a message of this member. Most pods print nothing that would show it themselves.

    `fatal`: its log reports an end. `failed`: it reports a failure of one of its own ranks.
    """
    group, at, elastic = run.group, run.clock(at), facts.job.elastic
    if group is None or group.log is None or run.log is None:
        return False
    if (run.carried_over and group.began_after(at)) or (at and run.restarted_at and at <= run.restarted_at):
        return True
    if run.restarted:
        return False
    lead = group.log
    if lead is run.log:
        return False
    wait = hold_seconds((at - (run.started_at or at)).total_seconds()) if fatal and at else _WENT_ON
    restart = restarted_after(lead)
    if any(hit.needs and hit.line > restart for hit in lead.hits) or (run.failed and not elastic):
        # The group has failed. Clocks differ, so only this pod's own can tell an earlier failure from the last.
        last = run.clock(latest(*(hit.last_at for hit in run.log.hits if hit.needs)))
        worked_between = any(hit.steps and not hit.needs for hit in lead.hits) or not fatal
        return bool(at and last and worked_between and last - at > max(timedelta(seconds=wait), 4 * _OUTLIVED))
    # Nobody goes on without a dead rank, unless torchrun starts all of them again.
    if fatal and not (elastic or lead.closing or any(hit.steps for hit in lead.hits)):
        return False
    if at is None:
        if failed:
            return got_going(group) and not group.failed and (elastic or any(hit.steps for hit in lead.hits))
        worked = got_going(group) or lead.closing is not None or (not fatal and has_stepped(facts, group))
        return worked and not group.failed
    steps = facts.progress.get(lead.stream.key)
    worked_at = group.clock(steps.worked_at if steps and steps.counter else lead.output_at)
    return worked_at is not None and (worked_at - at).total_seconds() > wait

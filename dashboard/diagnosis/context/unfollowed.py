"""The pods of a large job whose logs are not followed. Their last lines are fetched once something has gone wrong."""

from dashboard.diagnosis.context.attempts import AttemptFacts, latest
from dashboard.diagnosis.context.errors import ended_by_log, unrecovered_errors
from dashboard.diagnosis.context.job import JobContext, derived

_LONGEST_FETCH = 60


def followed(ctx: JobContext, group: AttemptFacts) -> list[AttemptFacts]:
    """Most programs print on the first rank, and some on the last."""
    members, most = group.members, ctx.settings.followed_pods
    return members if len(members) <= most else [*members[: most - 1], members[-1]]


def fetchable(ctx: JobContext, group: AttemptFacts) -> list[AttemptFacts]:
    """The other members, as far as the kubelet still has their logs."""
    return [
        run
        for run in (() if ctx.teardown_at else group.members[ctx.settings.followed_pods - 1 : -1])
        if run.phase
        and not (run.pod.gone or run.carried_over)
        and (status := run.pod.latest.main_status)
        and run.restart >= status.restart_count - 1
    ]


@derived
def tails_are_awaited(ctx: JobContext, group: AttemptFacts) -> bool:
    """Whether the attempt has just failed, and the log that tells why may be one that has yet to be fetched."""
    if len(group.members) <= ctx.settings.followed_pods or not ctx.judge_waits:
        return False
    read_from_cluster = any(run.log and run.log.cursor for run in followed(ctx, group))
    if not (read_from_cluster and (group.failed or ended_by_log(ctx, group))):
        return False
    if all(run.log for run in fetchable(ctx, group)):
        return False
    errors = (group.clock(error.hit.at) for error in unrecovered_errors(ctx, group))
    return not ctx.due(latest(group.ended_at, *errors), _LONGEST_FETCH)

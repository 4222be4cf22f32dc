"""Which run of its container a saved log holds.

`kubectl logs` gives the run that the restart count names, and `--previous` the one before. But while a container waits
to restart, both give the same run, and a pod may have moved on between the saving of its status and of its logs.
"""

from datetime import timedelta

from dashboard.model.objects import ContainerStatus
from dashboard.sources.files.survey import Survey

_ROUNDING = timedelta(seconds=2)
"""A status has whole seconds, and a run's last lines may be stamped just after its end."""


def current_run(status: ContainerStatus | None, log: Survey, previous: Survey | None) -> int:
    if status is None:
        return int(previous is not None and bool(previous.size) and not previous.is_copy_of(log))
    count, state = status.restart_count, status.state
    run = state.running or state.terminated or status.last_state.terminated
    if run and run.finished_at and log.first and log.first > run.finished_at + _ROUNDING:
        return count + 1
    if run and run.started_at and run.container_id + status.container_id and log.last and log.last < run.started_at:
        return max(count - 1, 0)
    return count


def previous_run(status: ContainerStatus | None, log: Survey, current: Survey | None) -> int:
    """Below zero when the container has had no earlier run."""
    latest = current_run(status, current, log) if current else status.restart_count if status else 0
    if status is None:
        return 0
    # A run that has just begun may have printed the very words that its predecessor did.
    if current and log.is_copy_of(current) and (log.stamped or not status.state.running):
        return latest
    if status.state.waiting and (not current or (not log.stamped and log.overlaps(current)) or log.gone):
        return latest
    run = status.state.running or status.state.terminated
    if not current and run and run.started_at and log.first and log.first >= run.started_at + _ROUNDING:
        return latest
    return latest - 1 if latest or not log.size or log.gone else 0

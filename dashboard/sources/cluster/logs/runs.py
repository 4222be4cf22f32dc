"""Finds one run of a container in its pod's status. The API serves a log by position (current, previous), not by ID."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dashboard.model.objects import Phase, Pod
from dashboard.model.observations import LogWant
from dashboard.sources.cluster.client import Client
from dashboard.sources.cluster.errors import ClusterError, Forbidden, NotFound
from dashboard.sources.cluster.inventory import Inventory
from dashboard.sources.decode import MalformedObject, decode_json

_SLACK = timedelta(seconds=1)
"""A status has whole seconds."""
_STATUS_LAG_SECONDS = 0.3
_MOST_DOUBTS = 3


class OtherRun(ClusterError):
    """The log that is served is not, or not yet, that of the wanted run."""

    def __init__(self) -> None:
        super().__init__("The container is starting or restarting.")


@dataclass(frozen=True)
class Run:
    previous: bool
    over: bool
    times: Phase
    may_restart: bool
    """The next run may take its position at any moment."""
    next_started_at: datetime | None = None

    def could_begin_at(self, moment: datetime) -> bool:
        started, finished = self.times.started_at, self.times.finished_at
        return (not started or moment >= started - _SLACK) and (not finished or moment < finished + _SLACK)


def locate(pod: Pod | None, want: LogWant) -> Run | Literal["not yet", "gone"]:
    stream = want.stream
    if pod is None or stream.pod_uid not in ("", pod.metadata.uid):
        return "gone"
    statuses = (*pod.status.container_statuses, *pod.status.init_container_statuses)
    status = next((s for s in statuses if s.name == (stream.container or pod.spec.main.name)), None)
    if status is None:
        return "not yet"

    def is_wanted(container_id: str, restart: int) -> bool:
        return container_id == want.container_id if container_id and want.container_id else restart == stream.restart

    pod_lives = pod.status.phase not in ("Succeeded", "Failed") and not pod.metadata.deletion_timestamp
    current = status.state.running or status.state.terminated
    if current and is_wanted(status.container_id, status.restart_count):
        over = not status.state.running
        return Run(previous=False, over=over, times=current, may_restart=over and pod_lives)
    # While a container waits to restart, its last run is still the current one, and is not counted yet.
    last = status.last_state.terminated
    if last and is_wanted(last.container_id, status.restart_count - bool(current)):
        if current:
            return Run(previous=True, over=True, times=last, may_restart=False, next_started_at=current.started_at)
        return Run(previous=False, over=True, times=last, may_restart=pod_lives)
    begun = status.restart_count + bool(current or last)
    return "gone" if begun > stream.restart else "not yet"


class RunFinder:
    def __init__(self, want: LogWant, client: Client, inventory: Inventory) -> None:
        self.pod_path = f"/api/v1/namespaces/{want.stream.namespace}/pods/{want.stream.pod}"
        self._want, self._client, self._inventory = want, client, inventory
        self._doubts = 0

    @property
    def watched_pod(self) -> Pod | None:
        return self._inventory.pod(self._want.stream.namespace, self._want.stream.pod)

    def seems_running(self) -> bool:
        run = locate(self.watched_pod, self._want)
        return isinstance(run, Run) and not run.over

    async def find(self, *, ask: bool) -> Run | None:
        """None if the run's log is no longer served. Without `ask`, the watch is trusted if it knows the run."""
        run = "not yet" if ask else locate(self.watched_pod, self._want)
        if not isinstance(run, Run):
            run = locate(await self._fetch_pod(), self._want)
        if run == "not yet":
            raise OtherRun
        return run if isinstance(run, Run) else None

    async def confirm(self, run: Run, began: datetime | None) -> None:
        """Raise `OtherRun` unless an answer that has begun is that of `run`.

        The kubelet picks the log by its own status, which is a moment ahead of the API server's.
        """
        if self._doubts < _MOST_DOUBTS and began and not run.could_begin_at(began):
            self._doubts += 1  # Not for ever: the node's clock may have been set.
            raise OtherRun
        if run.may_restart:
            await asyncio.sleep(_STATUS_LAG_SECONDS)
        if pod := await self._fetch_pod():
            now = locate(pod, self._want)
            if not isinstance(now, Run):
                raise OtherRun
            # In a quick crash loop the log is removed within seconds, so an answer that is surely older is kept.
            older = began and now.next_started_at and began < now.next_started_at
            if now.previous != run.previous and not older:
                raise OtherRun

    async def _fetch_pod(self) -> Pod | None:
        try:
            found = decode_json(await self._client.request("GET", self.pod_path), "v1", "Pod")
        except NotFound:
            return None
        except (Forbidden, MalformedObject):
            return self.watched_pod
        return found if isinstance(found, Pod) else None

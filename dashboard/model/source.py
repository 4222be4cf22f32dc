"""What the monitor asks of anything that yields observations over time."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from dashboard.model.job import KubeObject
from dashboard.model.observations import Observation
from dashboard.model.report import Evaluation

Emit = Callable[[Observation], Awaitable[None]]
"""Hands one observation over. It may wait, which slows the source down instead of growing a queue."""


class Source(Protocol):
    async def run(self, emit: Emit, known: Sequence[KubeObject], synced: Callable[[], None]) -> None:
        """Emit until cancelled, or until there is no more.

        `known` is what existed when rankwatch last looked, so that deletions since then can be told.
        Call `synced` once everything that can be seen now has been emitted.
        """

    def steer(self, evaluation: Evaluation) -> None:
        """Take one job's newest wishes for logs and probes, in place of its earlier ones. Never blocks."""

"""Plays the recordings as if they were happening now."""

import asyncio
import re
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from dashboard.model.job import KubeObject
from dashboard.model.observations import LogLines, LogStream, Observation
from dashboard.model.source import Emit
from dashboard.model.units import format_time, utcnow
from dashboard.settings.diagnosis import DiagnosisSettings
from dashboard.sources.files.replay import PacedSource

IMPATIENT = DiagnosisSettings(stall_after=15, startup_grace=15, wait_grace=15)
"""So that the hang and the deadlock show within a minute."""

_HEALTHY_LAUNCHER = "resnet-launcher-"
_STEP = re.compile(rb"step (\d+) loss")
_STEP_SECONDS = 0.5


class DemoSource(PacedSource):
    """The healthy job's recording stops in mid-run, which would look like a hang. So its steps are carried on."""

    def __init__(self) -> None:
        super().__init__(sorted((Path(__file__).parent / "recordings").iterdir()))

    async def run(self, emit: Emit, known: Sequence[KubeObject], synced: Callable[[], None]) -> None:
        steps: list[tuple[LogStream, int]] = []

        async def note_steps(observation: Observation) -> None:
            if isinstance(observation, LogLines) and observation.stream.pod.startswith(_HEALTHY_LAUNCHER):
                steps.extend((observation.stream, int(step)) for step in _STEP.findall(observation.data))
            await emit(observation)

        await super().run(note_steps, known, synced)
        stream, last = steps[-1]
        for step in count(last + 1):
            now = utcnow()
            line = f"{format_time(now)} step {step} loss {2.3 / (step + 1):.4f}\n"
            await emit(LogLines(now, stream, line.encode(), live=True))
            await asyncio.sleep(_STEP_SECONDS)

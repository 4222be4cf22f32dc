"""Keeps a dead or slow connection from passing for a stalled job, however short the silence that counts as a stall."""

import asyncio
import math
import time

from dashboard.sources.cluster.logs.output import Output

_LONGEST_NAP_SECONDS = 60
_DOUBT = "The cluster does not confirm that the log is up to date."


class Vigil:
    """Silence is judged only on a log that is `following`. This withdraws that word before it can do harm."""

    def __init__(self, output: Output, stall_after: float | None) -> None:
        self.stall_after = stall_after
        self.complete_at = 0.0
        """By the monotonic clock: all that was printed before this has been read."""
        self._output = output

    @property
    def check_every(self) -> float:
        """How often that must be shown. Once the silence has been shown to be a stall, there is no more hurry."""
        if self.stall_after is None or self.complete_at - self._output.heard_at > self.stall_after:
            return math.inf
        return self.stall_after / 4

    @property
    def nears_a_stall(self) -> bool:
        """Vouching for the log now may be the last word before its silence is called a stall."""
        return time.monotonic() - self._output.heard_at >= self.check_every * 1.5

    @property
    def _sure_for(self) -> float:
        return max(self.complete_at, self._output.heard_live_at) + 2 * self.check_every - time.monotonic()

    async def vouch(self) -> None:
        """Say `following`, unless the answer that showed it took so long that it is out of date."""
        await (self._output.status("following") if self._sure_for > 0 else self._output.status("interrupted", _DOUBT))

    async def run(self) -> None:
        while True:
            if self._output.state == "following" and self._sure_for <= 0:
                await self._output.status("interrupted", _DOUBT)
            nap = min((self.stall_after or math.inf) / 4, _LONGEST_NAP_SECONDS)
            await asyncio.sleep(self._sure_for if 0 < self._sure_for < nap else nap)

"""What the dispatcher asks of anything that delivers letters."""

from typing import Protocol

from dashboard.notify.letter import Letter


class NotDelivered(Exception):
    """Its words are stored, logged and shown, so they hold nothing of the URL or of the receiver's answer."""

    def __init__(self, problem: str, *, receiver_down: bool, retry_after: float = 0) -> None:
        super().__init__(problem)
        self.receiver_down = receiver_down
        """Other messages would fare no better just now."""
        self.retry_after = retry_after


class Sender(Protocol):
    async def send(self, letter: Letter) -> None:
        """Raises `NotDelivered`."""

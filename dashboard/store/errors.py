"""What can go wrong in the store. Each message is a sentence fit for a user."""

from dashboard.model.errors import UserError


class NotFound(UserError):
    """No such job, or none that this viewer may see: the two cannot be told apart."""


class Forbidden(UserError):
    """The viewer may see the job but not its logs."""


class BadCursor(UserError):
    def __init__(self) -> None:
        super().__init__("The cursor is not one that this server gave out. Start again without it.")


class Unavailable(UserError):
    """The database cannot be reached, or its disk is full. The same call may work later."""


class Fenced(Exception):
    """Another process has become the collector, so this one's write was refused."""

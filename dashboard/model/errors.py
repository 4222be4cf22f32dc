"""The error that users see as one line instead of a traceback."""


class UserError(Exception):
    """Bad usage, unreadable input or an unreachable service. The message names the cause and what to do."""

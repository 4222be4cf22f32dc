"""Moves a SQLite history into PostgreSQL."""

from contextlib import closing

from dashboard.model.errors import UserError
from dashboard.store.copying import check_source, copy_history
from dashboard.store.database import Database
from dashboard.store.opening import sole_writer


def move_history(source_url: str, target_url: str) -> str:
    """Gives a sentence on what was moved."""
    with closing(Database(source_url)) as source, closing(Database(target_url)) as target:
        if source.file is None or target.file:
            raise UserError("move goes from SQLite (--database) to PostgreSQL (URL); the other way is `db backup`")
        check_source(source)
        # A server that went on writing would leave part of the history behind.
        with sole_writer(source.file):
            counts = copy_history(source, target)
    return f"Copied {counts['job']} jobs and {counts['log_line']} log lines from {source} to {target}."

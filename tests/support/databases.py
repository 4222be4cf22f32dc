"""Empty stores, and fixtures that run a test on SQLite and on PostgreSQL. Import both fixtures into a conftest."""

import atexit
import contextlib
import functools
import sqlite3
import tempfile

import pytest

from dashboard.settings.notify import OWNER_LABEL
from dashboard.store.opening import opened
from dashboard.store.store import Store, open_store
from tests.support.postgres import empty_database

_UNTIL_EXIT = contextlib.ExitStack()
atexit.register(_UNTIL_EXIT.close)
_unused = []


def _migrated():
    folder = _UNTIL_EXIT.enter_context(tempfile.TemporaryDirectory())
    return _UNTIL_EXIT.enter_context(opened(f"sqlite:///{folder}/test.db", None))


_empty = functools.cache(_migrated)


@contextlib.contextmanager
def empty_store():
    """On a SQLite file that is emptied and used again: migrating and compiling queries take longer than most tests."""
    database = _unused.pop() if _unused else _migrated()
    with (
        contextlib.closing(sqlite3.connect(_empty().file)) as empty,
        contextlib.closing(sqlite3.connect(database.file)) as used,
    ):
        empty.backup(used)
    store = Store(database, OWNER_LABEL)
    with store.writer:
        yield store
    _unused.append(database)


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/history.db"
    else:
        with empty_database() as url:
            yield url


@pytest.fixture
def store(database_url):
    """On SQLite it is not the file that `database_url` names."""
    with empty_store() if database_url.startswith("sqlite") else open_store(database_url) as found:
        yield found

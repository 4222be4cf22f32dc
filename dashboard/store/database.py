"""Connections to SQLite or PostgreSQL, and the transactions that everything else runs in."""

import shutil
import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from dashboard.model.errors import UserError
from dashboard.store.errors import Unavailable

T = TypeVar("T")
Keys = TypeVarTuple("Keys")

_CACHE = "snapshot cache"
_EXAMPLES = "sqlite:///rankwatch.db or postgresql://user@host/name"
_POSTGRES_DEFAULTS = {
    "connect_timeout": "10",
    "application_name": "rankwatch",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
    "client_encoding": "utf8",
}


def parse_url(text: str) -> URL:
    """A database URL, or the path of a SQLite file. Errors never repeat it, since it may hold a password."""
    if not any(mark in text for mark in ":@="):
        text = f"sqlite:///{text}"
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise UserError(f"the database URL cannot be read; give one like {_EXAMPLES}") from None
    backend = url.get_backend_name()
    if backend in ("postgresql", "postgres"):
        if "@" in (url.host or ""):
            raise UserError("the database URL cannot be read; write an @ in its password as %40")
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
    if backend != "sqlite":
        raise UserError(f"{backend} databases are not supported; give a URL like {_EXAMPLES}")
    if url.host or url.database in (None, "", ":memory:"):
        raise UserError("a SQLite URL must name a file: sqlite:///relative.db or sqlite:////absolute/path.db")
    return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().resolve()))


class _ThreadState(threading.local):
    snapshot: Connection | None = None


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.file = Path(str(self.url.database)) if self.url.drivername == "sqlite" else None
        self.engine = _sqlite(self.url) if self.file else _postgres(self.url)
        self._thread = _ThreadState()

    def __str__(self) -> str:
        url = self.url
        return str(self.file or f"postgresql://{url.host or ''}{f':{url.port}' * bool(url.port)}/{url.database or ''}")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which blocks no writer."""
        if shared := self._thread.snapshot:
            with self._naming_faults():
                yield shared
            return
        with self.outside_transaction() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """This thread's reads share one transaction meanwhile. On PostgreSQL, each new one costs three round trips."""
        assert self._thread.snapshot is None
        with self.reading() as connection:
            self._thread.snapshot, info = connection, connection.info
            info[_CACHE] = {}
            try:
                yield
            finally:
                self._thread.snapshot = None
                del info[_CACHE]

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.outside_transaction() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def savepoint(self, connection: Connection) -> Iterator[None]:
        """Undo this part alone if its own statements are at fault. `Unavailable` ends the whole transaction."""
        connection.exec_driver_sql("SAVEPOINT part")
        try:
            with self._naming_faults():
                yield
        except Unavailable:
            raise
        except Exception:
            connection.exec_driver_sql("ROLLBACK TO part")
            connection.exec_driver_sql("RELEASE part")
            raise
        connection.exec_driver_sql("RELEASE part")

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        with self._naming_faults(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if isinstance(error, exc.DBAPIError) and not _is_the_databases_fault(error):
                raise
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            # When it cannot make its index of the write-ahead log, SQLite says only "disk I/O error".
            if self.file and "I/O" in reason and self.file.exists() and not shutil.disk_usage(self.file).free:
                reason = "its disk is full"
            raise Unavailable(f"cannot use the database {self}: {reason}") from error

    def close(self) -> None:
        self.engine.dispose()


def once_per_snapshot(read: Callable[[Connection, *Keys], T]) -> Callable[[Connection, *Keys], T]:
    """For a read that a page needs many times. Its answer cannot change during a `Database.snapshot`."""

    def remembered(connection: Connection, *keys: *Keys) -> T:
        answers: dict[Hashable, T] = connection.info.get(_CACHE, {})
        if (read, keys) not in answers:
            answers[read, keys] = read(connection, *keys)
        return answers[read, keys]

    return remembered


def _is_the_databases_fault(error: exc.DBAPIError) -> bool:
    """As against a fault in the statement or its values, which trying again would not mend."""
    state = getattr(error.orig, "sqlstate", None) or ""
    if state.startswith("54"):  # A value past one of PostgreSQL's limits.
        return False
    if isinstance(error, exc.OperationalError | exc.InterfaceError | exc.InternalError):
        return True
    damaged, not_allowed = type(error) is exc.DatabaseError, state == "42501"
    return damaged or not_allowed or error.connection_invalidated


def _sqlite(url: URL) -> Engine:
    # Python's own handling of BEGIN leaves reads and schema changes outside the transaction, so it is turned off.
    # A cached statement keeps a copy of the last values bound to it, which for an insert may be megabytes.
    arguments = {"isolation_level": None, "timeout": 10, "cached_statements": 16}
    engine = create_engine(url, connect_args=arguments, pool_size=8, max_overflow=40, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _record: Any) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")
        # Savepoints and sorts must work where the temporary folder is read-only.
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute(f"PRAGMA journal_size_limit = {32 << 20}")
        connection.create_function("fold", 1, str.lower, deterministic=True)

    return engine


def _postgres(url: URL) -> Engine:
    try:
        # Prepared statements would settle on one plan for jobs of every size.
        arguments = {"prepare_threshold": None}
        return create_engine(url, connect_args=arguments, pool_pre_ping=True, pool_timeout=10, hide_parameters=True)
    except ImportError:
        raise UserError("PostgreSQL needs psycopg: install rankwatch with its [postgres] extra") from None

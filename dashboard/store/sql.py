"""The few statements that SQLite and PostgreSQL spell differently, and limits that they share."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import CTE, ColumnElement, Connection, Row, Select, Table, delete, func, insert, literal_column, select
from sqlalchemy.dialects import postgresql

from dashboard.store.columns import Words

Values = dict[str, Any]
AnyRow = Row[*tuple[Any, ...]]
AnySelect = Select[*tuple[Any, ...]]
T = TypeVar("T")


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def in_parts(items: Collection[T], size: int = 500) -> Iterator[list[T]]:
    listed = list(items)
    for start in range(0, len(listed), size):
        yield listed[start : start + size]


def add(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    if rows:
        connection.execute(insert(table), rows)


def put(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Insert whole rows, each in place of any with the same primary key."""
    if not rows:
        return
    if is_sqlite(connection):
        connection.execute(insert(table).prefix_with("OR REPLACE"), rows)
        return
    statement = postgresql.insert(table)
    others = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    connection.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=others), rows)


def rows_of(connection: Connection, query: AnySelect, key: ColumnElement[T], keys: Collection[T]) -> list[AnyRow]:
    return [row for part in in_parts(keys) for row in connection.execute(query.where(key.in_(part)))]


def remove(connection: Connection, table: Table, key: ColumnElement[T], keys: Collection[T]) -> None:
    for part in in_parts(keys):
        connection.execute(delete(table).where(key.in_(part)))


def unindexed(text: ColumnElement[str]) -> ColumnElement[str]:
    """The same value, in a form that no index serves.

    SQLite takes any condition on an indexed column to be selective, and would fetch most of a table row by row.
    """
    return text.concat(literal_column("''"))


def each_value(column: ColumnElement[str]) -> CTE:
    """The distinct values of a column that leads an index, as `value`, and a null. It skips from each to the next."""
    found = select(func.min(column).label("value")).cte(recursive=True)
    following = select(func.min(column)).where(column > found.c.value).scalar_subquery()
    return found.union_all(select(following).where(found.c.value.is_not(None)))


def contains_any_case(connection: Connection, text: ColumnElement[str], needle: str) -> ColumnElement[bool]:
    if not is_sqlite(connection):
        return text.icontains(needle, autoescape=True)
    # SQLite's LIKE ignores the case of ASCII letters only. Folding in Python is slower, so it is left for the rest.
    folded = text if needle.isascii() else func.fold(text, type_=Words)
    return folded.contains(needle.lower(), autoescape=True)

"""The few statements that SQLite and PostgreSQL spell differently, and limits that they share."""

from collections.abc import Callable, Collection, Iterator, Sequence
from operator import eq
from typing import Any, ParamSpec, TypeVar, cast

from sqlalchemy import (
    CTE,
    ColumnElement,
    Connection,
    Row,
    Select,
    SQLColumnExpression,
    Table,
    bindparam,
    delete,
    func,
    insert,
    literal_column,
    select,
)
from sqlalchemy.dialects import postgresql

from dashboard.store.columns import Stored, Words, table_of

Values = dict[str, Any]
AnyRow = Row[*tuple[Any, ...]]
AnySelect = Select[*tuple[Any, ...]]
T = TypeVar("T")
R = TypeVar("R", bound=Stored)
P = ParamSpec("P")

UID = bindparam("uid", type_=Words)
"""A job's, in a statement that is built once. Building one takes longer than running it."""

_ROWS_PER_STATEMENT, _BODIES_PER_STATEMENT = 250, 25
"""SQLite keeps a copy of each cached statement's last values, and a body takes kilobytes."""


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def in_parts(items: Collection[T], size: int = 500) -> Iterator[list[T]]:
    listed = list(items)
    for start in range(0, len(listed), size):
        yield listed[start : start + size]


def row_of(model: Callable[P, Stored], /, *_: P.args, **values: P.kwargs) -> Values:
    """A whole row for `add` or `put`. mypy checks it as it would `model(...)`, which takes a hundred times as long."""
    return values


def values_of(row: Stored) -> Values:
    """A row that `fetch` gave, for `put`."""
    return cast(AnyRow, row)._asdict()


def fetch(connection: Connection, query: Select[R], **parameters: object) -> Sequence[R]:
    """Whole rows, read-only. They are named tuples with the model's attributes: no session makes objects of them."""
    return cast(Sequence[R], connection.execute(query, parameters).all())


def fetch_one(connection: Connection, query: Select[R]) -> R | None:
    return cast(R | None, connection.execute(query).first())


def fetch_for(connection: Connection, query: Select[R], key: SQLColumnExpression[T], keys: Collection[T]) -> list[R]:
    return cast(list[R], rows_of(connection, query, key, keys))


def add(connection: Connection, into: type[Stored] | Table, rows: Sequence[Values]) -> None:
    if not rows:
        return
    table = into if isinstance(into, Table) else table_of(into)
    if is_sqlite(connection):
        _insert_in_bulk(connection, "INSERT", table, rows)
    else:
        connection.execute(insert(table), rows)


def put(connection: Connection, into: type[Stored], rows: Sequence[Values]) -> None:
    """Insert whole rows, each in place of any with the same primary key."""
    if not rows:
        return
    table = table_of(into)
    if is_sqlite(connection):
        _insert_in_bulk(connection, "INSERT OR REPLACE", table, rows)
        return
    statement = postgresql.insert(table)
    others = {column.name: statement.excluded[column.name] for column in table.c if not column.primary_key}
    connection.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=others), rows)


def _insert_in_bulk(connection: Connection, verb: str, table: Table, rows: Sequence[Values]) -> None:
    """For SQLite. SQLAlchemy would spend ten times as long on a row's values as SQLite does on storing it.

    One statement takes many rows, because after each the writer has to wait for the interpreter's lock.
    """
    dialect, names = connection.dialect, list(rows[0])
    quote = dialect.identifier_preparer.quote
    head, marks = f"{verb} INTO {quote(table.name)} ({', '.join(map(quote, names))})", ",".join("?" * len(names))
    converters = [table.c[name].type.bind_processor(dialect) for name in names]
    for part in in_parts(rows, _BODIES_PER_STATEMENT if "body" in names else _ROWS_PER_STATEMENT):
        values: list[Any] = [None] * (len(part) * len(names))
        for index, (name, convert) in enumerate(zip(names, converters, strict=True)):
            column = [row[name] for row in part]
            values[index :: len(names)] = map(convert, column) if convert else column
        connection.exec_driver_sql(f"{head} VALUES {','.join([f'({marks})'] * len(part))}", tuple(values))


def rows_of(connection: Connection, query: AnySelect, key: SQLColumnExpression[T], keys: Collection[T]) -> list[AnyRow]:
    return [row for part in in_parts(keys) for row in connection.execute(query.where(key.in_(part))).all()]


def remove(connection: Connection, table: type[Stored], key: SQLColumnExpression[T], keys: Collection[T]) -> None:
    for part in in_parts(keys):
        connection.execute(delete(table).where(key.in_(part)))


def unindexed(text: SQLColumnExpression[str]) -> ColumnElement[str]:
    """The same value, in a form that no index serves.

    SQLite takes any condition on an indexed column to be selective, and would fetch most of a table row by row.
    """
    return text.concat(literal_column("''"))


def each_value(column: SQLColumnExpression[str]) -> CTE:
    """The distinct values of a column that leads an index, as `value`, and a null. It skips from each to the next."""
    found = select(func.min(column).label("value")).cte(recursive=True)
    following = select(func.min(column)).where(column > found.c.value).scalar_subquery()
    return found.union_all(select(following).where(found.c.value.is_not(None)))


def each_combination(key: SQLColumnExpression[str], *columns: SQLColumnExpression[str]) -> AnySelect:
    """The distinct values of the columns of an index, in a table with this key. It skips from each to the next."""
    ordered = select(key).order_by(*columns).limit(1).correlate(None)
    found = select(ordered.scalar_subquery().label("key")).cte(recursive=True)
    rows = select(key.label("key"), *columns).subquery()
    last = list(rows.c)[1:]
    # One search for each column, the last first: SQLite would walk through the equal rows of a comparison of tuples.
    following = (
        ordered.where(*map(eq, columns[:place], last), columns[place] > last[place]).correlate(rows).scalar_subquery()
        for place in reversed(range(len(columns)))
    )
    found = found.union_all(select(func.coalesce(*following)).join_from(found, rows, rows.c.key == found.c.key))
    return select(*columns).where(key == found.c.key)


def contains_any_case(connection: Connection, text: SQLColumnExpression[str], needle: str) -> ColumnElement[bool]:
    if not is_sqlite(connection):
        return text.icontains(needle, autoescape=True)
    # SQLite's LIKE ignores the case of ASCII letters only. Folding in Python is slower, so it is left for the rest.
    folded = text if needle.isascii() else func.fold(text, type_=Words)
    return folded.contains(needle.lower(), autoescape=True)

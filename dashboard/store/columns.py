"""Column types that behave the same on SQLite and PostgreSQL, whatever value they are given."""

from datetime import datetime, timedelta

from sqlalchemy import BigInteger, Dialect, Text, TypeDecorator

from dashboard.model.units import EPOCH

_MICROSECOND = timedelta(microseconds=1)
_LARGEST = 2**63 - 1


class Moment(TypeDecorator[datetime]):
    """An aware time, stored as microseconds since 1970 so that SQL can subtract two of them."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else to_micros(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * _MICROSECOND


class Words(TypeDecorator[str]):
    """Text. PostgreSQL refuses NUL, and both databases refuse lone surrogates."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None:
            return None
        if not value.isascii():
            value = value.encode(errors="replace").decode()
        return value.replace("\0", "\ufffd")


class Count(TypeDecorator[int]):
    """A whole number. One too large for the database, as a log or a URL may hold, is cut to the largest."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: int | None, dialect: Dialect) -> int | None:
        return value if value is None or -_LARGEST < value < _LARGEST else _LARGEST if value > 0 else -_LARGEST


def to_micros(moment: datetime) -> int:
    return (moment - EPOCH) // _MICROSECOND

"""One page of a list that is already in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")
_SIZE = 100


@dataclass(frozen=True)
class Slice(Generic[Item]):
    rows: Sequence[Item]
    number: int
    first: int
    last: int
    total: int

    @classmethod
    def numbered(cls, items: Sequence[Item], number: int) -> Self:
        """A number past the end gives the last page, since lists shrink under open links."""
        return cls.holding(items, min((number - 1) * _SIZE, max(0, len(items) - 1)))

    @classmethod
    def holding(cls, items: Sequence[Item], index: int) -> Self:
        start = index - index % _SIZE
        rows = items[start : start + _SIZE]
        return cls(rows, start // _SIZE + 1, start + 1, start + len(rows), len(items))

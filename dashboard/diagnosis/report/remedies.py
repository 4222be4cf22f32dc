"""Advice that goes by the words which a verdict quotes, whichever rule or signature found them."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from dashboard.diagnosis.context.wording import fill_all
from dashboard.diagnosis.patterns import compile_set
from dashboard.model.report import Evidence

_MOST = 2
TABLES = {"remedies.toml": ("log",), "cluster_remedies.toml": ("event", "status")}
"""Each with the kinds of evidence that it is about."""


class Remedy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str
    advice: str
    sample: str


@functools.cache
def load_remedies(table: str) -> list[Remedy]:
    entries = tomllib.loads((Path(__file__).parents[1] / table).read_text("utf-8"))["remedy"]
    return msgspec.convert(entries, list[Remedy])


@functools.cache
def _all_patterns(table: str) -> Any:
    return compile_set((remedy.pattern for remedy in load_remedies(table)), mebibytes=8)


@functools.lru_cache(maxsize=1024)
def _advice_for(table: str, quoted: str) -> tuple[str, ...]:
    return tuple(load_remedies(table)[index].advice for index in sorted(_all_patterns(table).Match(quoted) or ()))


def remedies_for(evidence: Sequence[Evidence], values: Mapping[str, str]) -> list[str]:
    advice: list[str] = []
    for table, kinds in TABLES.items():
        if quoted := "\n".join(item.quote for item in evidence if item.kind in kinds and item.quote):
            advice += _advice_for(table, quoted)
    return fill_all(advice, values)[:_MOST]

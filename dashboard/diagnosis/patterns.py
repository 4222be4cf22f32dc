"""Compiles the RE2 patterns of signatures, progress formats and remedies. No match spans two lines."""

from collections.abc import Iterable
from typing import Any

import re2


def compile_pattern(pattern: str, *, mebibytes: int, capture: bool = True) -> Any:
    """For bytes. Raises `re2.error` if it is malformed, or needs more memory than that."""
    options = _options(mebibytes)
    options.never_capture = not capture
    return re2.compile(pattern.encode(), options)


def compile_set(patterns: Iterable[str], *, mebibytes: int) -> Any:
    """Its `Match` gives the indexes of the patterns that occur in a text, or None."""
    together = re2.Set.SearchSet(_options(mebibytes))
    for pattern in patterns:
        together.Add(pattern.encode())
    together.Compile()
    return together


def _options(mebibytes: int) -> Any:
    options = re2.Options()
    options.log_errors, options.never_nl, options.max_mem = False, True, mebibytes << 20
    return options

"""Compiles the RE2 patterns of signatures, progress formats and remedies. No match spans two lines."""

import re
from collections.abc import Iterable
from typing import Any

import re2


def number_groups(pattern: str) -> str:
    """Each branch of a pattern may capture the same name, which RE2 would not tell apart. `name` becomes `name__7`."""
    return re.sub(r"\(\?P?<(\w+)>", lambda group: f"(?P<{group[1]}__{group.start()}>", pattern)


def compile_pattern(pattern: str, *, mebibytes: int) -> Any:
    """For bytes. Raises `re2.error` if it is malformed, or needs more memory than that."""
    return re2.compile(pattern.encode(), _options(mebibytes))


def compile_any(patterns: Iterable[str], *, mebibytes: int) -> Any:
    """Finds any of them in a chunk of many lines, and captures nothing."""
    options = _options(mebibytes)
    options.never_capture = True
    either = "(?m)" + "|".join(f"(?:{pattern})" for pattern in patterns)
    return re2.compile(either.encode(), options)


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

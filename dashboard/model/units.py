"""Times, durations, quantities and rank lists: parsed from, and written for, people and Kubernetes."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
YEARS = range(1970, 9000)
"""Of the times that are let in. The margins keep arithmetic on them from overflowing."""
CENTURY = timedelta(days=36500)

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 31536000}
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|[smhdwy])")
_QUANTITY = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([KMGTPE]i|[numkMGTPE])?")
_LARGEST_QUANTITY = 2.0**63
"""Kubernetes caps them there too. It keeps their sums finite."""
_SCALES: dict[str | None, float] = {
    None: 1,
    "n": 1e-9,
    "u": 1e-6,
    "m": 1e-3,
    **{unit: 1000.0**power for power, unit in enumerate("kMGTPE", 1)},
    **{f"{unit}i": 1024.0**power for power, unit in enumerate("KMGTPE", 1)},
}


def utcnow() -> datetime:
    return datetime.now(UTC)


def parse_time(text: str) -> datetime:
    """An RFC 3339 time, in UTC. One with no zone is taken as UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text.strip())
    if moment.year not in YEARS:
        raise ValueError(f"{text!r} is out of range")
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_duration(text: str) -> float:
    """Seconds in `90`, `4h` or `1h30m`. Raises ValueError."""
    text = text.strip().lower()
    if re.fullmatch(r"\d{1,10}(\.\d+)?", text):
        return float(text)
    if not text or len(text) > 40 or _DURATION_PART.sub("", text).strip():
        raise ValueError(f"{text!r} is not a duration such as 90, 15m or 1h30m")
    seconds = sum(float(count) * _SECONDS[unit] for count, unit in _DURATION_PART.findall(text))
    if seconds > CENTURY.total_seconds():
        raise ValueError(f"{text!r} is longer than 100 years")
    return seconds


def format_duration(seconds: float) -> str:
    """`45 s`, `12 min`, `3 h 5 min`, `4 days`."""
    if seconds < 120:
        return f"{seconds:.1f} s" if 0 < seconds < 1 else f"{max(seconds, 0):.0f} s"
    hours, minutes = divmod(int(seconds // 60), 60)
    if hours >= 48:
        return f"{hours // 24} days"
    return " ".join([*([f"{hours} h"] if hours else []), *([f"{minutes} min"] if minutes else [])])


def parse_quantity(value: str | float | None) -> float | None:
    """The number in a Kubernetes quantity (`500m`, `2Gi`), or None if it is not one."""
    return _parse_quantity(str(value))


@lru_cache(maxsize=256)
def _parse_quantity(text: str) -> float | None:
    found = _QUANTITY.fullmatch(text.strip())
    number = float(found[1]) * _SCALES[found[2]] if found else math.nan
    return math.copysign(min(abs(number), _LARGEST_QUANTITY), number) if math.isfinite(number) else None


def format_bytes(count: float) -> str:
    """As Kubernetes writes memory: `200Mi`, `1.5Gi`."""
    for unit in ("Ti", "Gi", "Mi", "Ki"):
        if count >= _SCALES[unit]:
            return f"{count / _SCALES[unit]:.1f}".removesuffix(".0") + unit
    return f"{count:.0f}"


def spans(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Runs of consecutive numbers, each as its first and last."""
    ordered, start = sorted(set(numbers)), 0
    runs = []
    while start < len(ordered):
        end = start + 1
        if end < len(ordered) and ordered[end] == ordered[start] + 1:
            # Within a run, a number keeps its distance from its index. After it, the distance only grows.
            end = bisect_right(range(len(ordered)), ordered[start] - start, lo=end, key=lambda at: ordered[at] - at)
        runs.append((ordered[start], ordered[end - 1]))
        start = end
    return runs


def format_ranks(ranks: Iterable[int], most: int = 8) -> str:
    """`0–5, 7, 9–511`, cut after `most` runs."""
    runs = spans(ranks)
    parts = [str(a) if a == b else f"{a}, {b}" if b == a + 1 else f"{a}–{b}" for a, b in runs[:most]]
    return ", ".join([*parts, *(["…"] if len(runs) > most else [])])

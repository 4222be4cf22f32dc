"""The kubelet's timestamps at the start of log lines, found without a pass over every line."""

import re
from datetime import datetime

from dashboard.model.units import parse_time

STAMP = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)"
_AT_START = re.compile(rb"^(" + STAMP + rb")(?: |$)", re.MULTILINE)
_NEAR = 200
"""How many lines from one end of a chunk are searched."""


def _time(found: re.Match[bytes] | None) -> datetime | None:
    try:
        return parse_time(found[1].decode()) if found else None
    except ValueError:
        return None


def stamp_of(line: bytes) -> datetime | None:
    return _time(_AT_START.match(line))


def is_stamped(data: bytes) -> bool:
    lines = [line for line in data[:65536].split(b"\n", _NEAR)[:_NEAR] if line.strip()]
    return 2 * sum(_AT_START.match(line) is not None for line in lines) > len(lines)


def first_stamp(data: bytes) -> datetime | None:
    return _time(_AT_START.search(data, 0, 65536))


def last_stamp(data: bytes) -> datetime | None:
    end = len(data)
    for _ in range(_NEAR):
        end = data.rfind(b"\n", 0, end)
        if (moment := _time(_AT_START.match(data, end + 1))) or end < 0:
            return moment
    return None


def split_after(data: bytes, moment: datetime) -> tuple[bytes, bytes]:
    """The lines up to that moment, and the rest."""
    if (last := last_stamp(data)) and last <= moment:
        return data, b""
    for found in _AT_START.finditer(data):
        if (at := _time(found)) and at > moment:
            return data[: found.start()], data[found.start() :]
    return data, b""


def without_stamps(data: bytes) -> bytes:
    return _AT_START.sub(b"", data)

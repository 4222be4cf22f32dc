"""Which user of this machine holds a TCP socket. Only Linux tells."""

import struct
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

Address = tuple[str, int]

_LISTENING = "0A"


class _Socket(NamedTuple):
    local: str
    remote: str
    state: str
    user: int


def _sockets() -> Iterator[_Socket]:
    """Leaves out those that their process has closed, which the kernel lists with no inode, as root's."""
    for table in filter(Path.exists, (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))):
        with table.open() as rows:
            next(rows)
            for row in map(str.split, rows):
                if row[9] != "0":
                    yield _Socket(row[1], row[2], row[3], int(row[7]))


def _as_listed(host: str, port: int) -> str:
    return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", ip_address(host).packed)) + f":{port:04X}"


def listening_users(port: int) -> set[int]:
    return {one.user for one in _sockets() if one.state == _LISTENING and one.local.endswith(f":{port:04X}")}


def connecting_user(client: Address, server: Address) -> int | None:
    """None if no socket of this machine is the client's end of that connection."""
    ends = _as_listed(*client), _as_listed(*server)
    return next((one.user for one in _sockets() if (one.local, one.remote) == ends), None)

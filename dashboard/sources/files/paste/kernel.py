"""Recognises the kernel's lines, as `dmesg`, syslog and `journalctl` write them."""

import re

_CLOCK = r"\d\d:\d\d:\d\d"
_DMESG = re.compile(
    rf"\s*(?:\w+ *:\w+ *: )?(?:\[ *\d+\.\d{{6}}\]|\[\w{{3}} \w{{3}} [ \d]?\d {_CLOCK} \d{{4}}\]"
    rf"|[\d-]{{10}}T{_CLOCK},\d{{6}}\S+) (?!<std|\[\d+,\d+\])"
)
_SYSLOG = re.compile(rf"\s*(?:\w{{3}} [ \d]?\d {_CLOCK}|[\d-]{{10}}T\S{{8,30}}) (?P<host>\S{{1,253}}) kernel: ")
TELLING = re.compile(
    r"invoked oom-killer|oom-kill:|[Oo]ut of memory: Kill|oom_reaper: |NVRM: |: segfault at [0-9a-f]|traps: \S+ "
    r"|mlx5_core |memory: usage \d+kB"
)


def is_kernel_format(line: str) -> bool:
    """A program may stamp its lines alike, so this alone is no proof."""
    return bool(_DMESG.match(line) or _SYSLOG.match(line) or _is_bare(line))


def _is_bare(line: str) -> bool:
    return line.lstrip().startswith(("Memory cgroup out of memory: Kill", "Out of memory: Kill", "oom-kill:", "NVRM: "))


def host_in(line: str) -> str:
    return found["host"] if (found := _SYSLOG.match(line)) else ""

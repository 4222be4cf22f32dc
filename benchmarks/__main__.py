"""Runs the chosen rows and prints their figures as a Markdown table."""

import importlib
import os
import platform
import re
import shutil
import signal
import sys
from pathlib import Path

import click
import psutil

from benchmarks.figures import HEADING, WrongResult

_CLUSTER = ("etcd", "kube-apiserver", "openssl", "kubectl")
ROWS = {
    "sync": _CLUSTER,
    "streams": (*_CLUSTER, "chromium", "stern"),
    "pages": _CLUSTER,
    "diagnose": ("grep",),
}
"""The programs that each row needs on PATH."""
_LONGEST_ROW_SECONDS = 1200


def _hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().total / 2**30
    processor = model[1] if model else platform.machine()
    return f"{cores} cores of {processor}, {memory:.0f} GiB, Python {platform.python_version()}"


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--scale", default=1.0, type=click.FloatRange(0.01, 1), help="This share of each size and duration.")
def main(rows: tuple[str, ...], scale: float) -> None:
    """Measure the given rows, or all. A missed target is marked; wrong or unfinished work ends with status 1."""
    rows = rows or tuple(ROWS)
    if lacking := sorted({tool for row in rows for tool in ROWS[row] if not shutil.which(tool)}):
        raise click.UsageError(f"not on PATH: {', '.join(lacking)}")
    # Leaving by an exception is what stops the servers and removes their files.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"A row took over {_LONGEST_ROW_SECONDS} s."))
    click.echo(f"{_hardware()}; scale {scale:g}; load average {os.getloadavg()[0]:.1f}\n\n{HEADING}")
    for row in rows:
        signal.alarm(_LONGEST_ROW_SECONDS)
        try:
            for figure in importlib.import_module(f"benchmarks.rows.{row}").measure(scale):
                click.echo(figure)
        except WrongResult as error:
            raise click.ClickException(f"{row}: {error}") from None


main(prog_name="python -m benchmarks")

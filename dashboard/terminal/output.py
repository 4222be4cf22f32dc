"""Prints reports as JSON or for a person. rich is loaded only for a person, as it is slow to import."""

import sys
from collections.abc import Iterable, Sequence

import click
import msgspec

from dashboard.model.access import UNRESTRICTED, for_viewer
from dashboard.model.report import Report
from dashboard.terminal.sentences import one_line

json_option = click.option("--json", "as_json", is_flag=True, help='Print {"jobs": [report, …]}.')


def print_json(reports: Sequence[Report]) -> None:
    shown = [for_viewer(report, UNRESTRICTED) for report in reports]
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode({"jobs": shown})) + b"\n")
    sys.stdout.flush()


def print_reports(reports: Sequence[Report], *, listed: bool = False, detailed: bool = True) -> None:
    """Several jobs get a list, and then, if `detailed`, each that has a verdict gets its whole report."""
    from dashboard.terminal.console import make_console
    from dashboard.terminal.reports import by_attention, full_report, job_list

    console = make_console()
    shown = by_attention([for_viewer(report, UNRESTRICTED) for report in reports])
    if len(shown) == 1 and not listed:
        console.print(full_report(shown[0]))
        return
    console.print(job_list(shown))
    for report in shown:
        if detailed and (report.verdict or (len(shown) <= 3 and report.notes)):
            console.print("\n" + "─" * min(console.width, 120), style="dim")
            console.print(full_report(report))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"rankwatch: warning: {one_line(warning)}", err=True)

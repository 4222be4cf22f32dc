"""The `rankwatch` command. Each subcommand is imported only when it runs, so that the quick ones start quickly."""

import gc
import importlib
import signal
import sys

import click

from dashboard.model.errors import UserError

COMMANDS = ("serve", "demo", "status", "logs", "diagnose", "lint", "wait", "export", "db")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"dashboard.cli.commands.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="rankwatch", prog_name="rankwatch")
def cli() -> None:
    """Tells which rank of an MPI or PyTorch job on Kubernetes failed, why, and what to change."""


def _refuse(message: str) -> int:
    printable = "".join(char if char.isprintable() else " " for char in message)
    click.echo(f"rankwatch: {printable}", err=True)
    return 2


def _run() -> int:
    try:
        status = cli.main(prog_name="rankwatch", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return 2
    except click.ClickException as error:
        return _refuse(error.format_message())
    except UserError as error:
        return _refuse(str(error))
    except click.Abort:
        return 130
    return status if isinstance(status, int) else 0


def _unwind(number: int, frame: object) -> None:
    """Ends the command as an exception does, so that its temporary files are removed."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A terminal that closes sends two.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.exit(128 + number)


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    # Imports and a first sync make a million objects that stay. By default they would be walked again and again.
    # Young collections stay small, since a page waits for one.
    gc.set_threshold(2_000, 20, 200)
    sys.exit(_run())

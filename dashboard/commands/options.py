"""Turns groups of settings into a command's flags and environment variables."""

import functools
from collections.abc import Callable
from typing import Any, get_origin

import click
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from dashboard.model.errors import UserError
from dashboard.settings.base import Group

_SHORT = {"namespace": "-n"}


class _Listed(click.types.StringParamType):
    envvar_list_splitter = ","


def flag_name(field: str) -> str:
    return "--" + field.replace("_", "-")


def variable_name(field: str) -> str:
    return "RANKWATCH_" + field.upper()


def _option(name: str, field: FieldInfo) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    flag, default = flag_name(name), field.get_default(call_default_factory=True)
    shown = "" if default in (None, "", ()) or default is False else f"  [default: {default}]"
    common: dict[str, Any] = {"envvar": variable_name(name), "help": f"{field.description}{shown}"}
    if field.annotation is bool:
        return click.option(f"{flag}/--no-{flag[2:]}" if default else flag, name, is_flag=True, default=None, **common)
    flags = [flag, *([_SHORT[name]] if name in _SHORT else [])]
    return click.option(*flags, name, type=_Listed(), multiple=get_origin(field.annotation) is tuple, **common)


def _build(group: type[Group], given: dict[str, Any]) -> Group:
    try:
        return group(**{name: value for name, value in given.items() if value not in (None, ())})
    except ValidationError as error:
        first = error.errors()[0]
        where = f"{flag_name(str(first['loc'][0]))}: " if first["loc"] else ""
        raise UserError(where + first["msg"].removeprefix("Value error, ")) from None


def with_settings(**groups: type[Group]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add each group's fields as flags, and pass the validated group to the command under its keyword."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(function)
        def run(**arguments: Any) -> None:
            given = {key: {name: arguments.pop(name) for name in group.model_fields} for key, group in groups.items()}
            function(**arguments, **{key: _build(group, given[key]) for key, group in groups.items()})

        for group in reversed(groups.values()):
            for name, field in reversed(group.model_fields.items()):
                _option(name, field)(run)
        return run

    return decorate

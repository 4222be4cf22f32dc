"""What all groups of settings share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from dashboard.model.units import parse_duration


def _seconds(value: Any) -> Any:
    return parse_duration(value) if isinstance(value, str) else value


DURATION = BeforeValidator(_seconds)
Seconds = Annotated[float, DURATION, Field(ge=0)]
"""Given as `90`, `15m` or `4h`."""


class Group(BaseModel):
    """Each field needs a default and a description, which is its help text. A tuple is a repeatable flag."""

    model_config = ConfigDict(frozen=True, extra="forbid")

"""Where the history is kept and for how long, and how the server itself runs."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from dashboard.model.units import parse_quantity
from dashboard.settings.base import Group, Seconds


def _bytes(value: Any) -> float:
    size = parse_quantity(value)
    if size is None or size < 2**20:
        raise ValueError(f"{value!r} is not a size of at least 1Mi, such as 500Mi or 10Gi")
    return size


def data_folder() -> Path:
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    return Path(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or usual), "rankwatch")  # noqa: PTH111 (no home)


class DatabaseSettings(Group):
    database: str = Field(
        default="",
        repr=False,
        description="sqlite:///FILE or postgresql://USER@HOST/NAME. Without it, a SQLite file in your data folder.",
    )

    @property
    def database_url(self) -> str:
        return self.database or f"sqlite:///{data_folder() / 'rankwatch.db'}"


class StoreSettings(DatabaseSettings):
    backup_dir: Path | None = Field(
        default=None,
        description="Takes the backup made before an upgrade. Without it, the SQLite file's or your data folder.",
    )
    keep_jobs: Seconds = Field(
        default="90d", validate_default=True, le=10**9, description="How long a job's history stays after its deletion."
    )
    keep_logs: Seconds = Field(
        default="14d", validate_default=True, le=10**9, description="How long the log text of an ended job stays."
    )
    max_size: Annotated[float, BeforeValidator(_bytes)] = Field(
        default="4Gi", validate_default=True, description="Above this size the oldest history goes, log text first."
    )
    log_lines: int = Field(default=100_000, ge=1000, le=10**9, description="The most lines kept of one log.")
    lease: bool = Field(
        default=True, description="With PostgreSQL, elect the collector by a Lease. A single replica needs none."
    )
    lease_name: str = Field(
        default="rankwatch",
        pattern=r"^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$",
        description="The name of that Lease, in the namespace of rankwatch's pod or of its kubeconfig context.",
    )


class LoggingSettings(Group):
    log_format: Literal["auto", "text", "json"] = Field(
        default="auto", description="Of the server's own log: text, json, or auto (text on a terminal)."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="debug, info, warning or error."
    )

"""The server's own log, on standard error: one line per record, as text or as JSON."""

import json
import logging
import sys
from datetime import UTC, datetime

from dashboard.model.units import format_time
from dashboard.settings.store import LoggingSettings

_USUAL = {*logging.makeLogRecord({}).__dict__, "message", "color_message"}


def _extras(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in record.__dict__.items() if name not in _USUAL}


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        at = format_time(datetime.fromtimestamp(record.created, UTC))
        entry = {"at": at, "level": record.levelname.lower(), "logger": record.name, "message": record.getMessage()}
        if record.exc_info:
            entry["error"] = self.formatException(record.exc_info)
        return json.dumps({**entry, **_extras(record)}, default=str)


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        extras = "".join(f" {name}={value}" for name, value in _extras(record).items())
        line = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname.lower():7} {record.message}{extras}"
        return "".join(char if char.isprintable() else " " for char in line)


def set_up_logging(settings: LoggingSettings) -> None:
    text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Text() if text else _Json())
    # Libraries stay at warnings whatever the level: their debug output can hold credentials.
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger("dashboard").setLevel(level)
    logging.captureWarnings(True)

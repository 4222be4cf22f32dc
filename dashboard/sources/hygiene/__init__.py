"""Makes text from jobs safe to keep: no secrets, no terminal codes, no endless lines."""

from dashboard.sources.hygiene.logs import MAX_LINE_BYTES, LogCleaner
from dashboard.sources.hygiene.secrets import redact

__all__ = ["MAX_LINE_BYTES", "LogCleaner", "redact"]

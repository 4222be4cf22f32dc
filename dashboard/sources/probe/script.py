"""The command that the probe runs. It is the same for every pod."""

from importlib.resources import files

_LINES = [line.strip() for line in files(__package__).joinpath("probe.sh").read_text().splitlines()]

# Exec carries its command in the URL, which proxies cap at 8 KiB, so comments and indentation stay behind.
COMMAND = ("/bin/sh", "-c", "\n".join(line for line in _LINES if line and not line.startswith("#")))

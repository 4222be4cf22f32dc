"""How much input is accepted. docs/files.md lists each of these."""

MIB = 1 << 20

LOG_LINE = MIB
"""A longer line of a log loses its middle."""
TIMELINE_ROW = 8 * MIB
PASTE = 4 * MIB
"""Also how much of a file is looked at to tell what it is."""
JSON_SIZE = 512 * MIB
YAML_SIZE = 32 * MIB
NESTING = 100
YAML_ALIASED_VALUES = 100_000
"""How many values all the aliases of one file may stand for."""
DECOMPRESSED = 4096 * MIB
COMPRESSION_RATIO = 600
"""Real logs shrink by far less. It applies only past RATIO_FREE bytes."""
RATIO_FREE = 64 * MIB
FILES = 50_000

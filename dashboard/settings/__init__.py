"""Every setting, in groups. A field `stall_after` is the flag `--stall-after` and `RANKWATCH_STALL_AFTER`."""

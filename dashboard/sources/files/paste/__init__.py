"""The text that people put in a bug report: prose, prompts, tables, `describe`, manifests, a log and `dmesg`."""

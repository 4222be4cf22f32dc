"""Saved files as a source: objects, logs, timelines and pastes. `saved.read_paths` is the way in."""

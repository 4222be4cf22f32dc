"""Reads. Each takes a viewer, filters by it in SQL, and returns only text that the viewer may read."""

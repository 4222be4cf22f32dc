"""Reads the container logs that the diagnosis asks for, with no line lost or doubled."""

"""rankwatch: which rank of an MPI job failed, why, and what to change.

Nothing in this package is a public Python API. The commands, settings, routes and JSON fields are.
"""

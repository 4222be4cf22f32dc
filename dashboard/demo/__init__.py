"""Recorded incidents, for a look at rankwatch with no cluster."""

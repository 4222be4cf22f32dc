"""Observations in, committed reports out: feeds the tracker, evaluates what is due, commits, then publishes."""

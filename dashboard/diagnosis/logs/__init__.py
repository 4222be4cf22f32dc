"""Folds a container's log into the few facts that verdicts rest on."""

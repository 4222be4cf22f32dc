"""Looks inside workers by running one fixed, read-only script through exec."""

"""Measures rankwatch beside its baselines. Run `python -m benchmarks`; see docs/performance.md."""

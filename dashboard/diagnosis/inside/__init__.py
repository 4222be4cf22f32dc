"""What the probe's and the metrics' samples add to a diagnosis."""

from dashboard.diagnosis.inside.keep import keep_sample

__all__ = ["keep_sample"]

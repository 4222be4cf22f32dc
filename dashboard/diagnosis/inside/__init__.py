"""What the probe's and the metrics' samples add to a diagnosis."""

from dashboard.diagnosis.inside.keep import keep_sample
from dashboard.diagnosis.inside.looks import seen_ranks, seen_seats
from dashboard.diagnosis.inside.notes import inside_notes
from dashboard.diagnosis.inside.refine import refine
from dashboard.diagnosis.inside.wants import probe_wants

__all__ = ["inside_notes", "keep_sample", "probe_wants", "refine", "seen_ranks", "seen_seats"]

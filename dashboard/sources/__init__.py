"""Where observations come from: a cluster, saved files, the probe and metrics."""

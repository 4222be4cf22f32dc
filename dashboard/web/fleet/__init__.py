"""Pages and API routes that look across jobs: nodes, waste, what changed, and incidents' messages."""

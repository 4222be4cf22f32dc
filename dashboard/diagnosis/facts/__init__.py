"""The bounded memory of each job and of the cluster around it, and how observations change it."""

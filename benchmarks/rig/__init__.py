"""What the rows are measured with: a cluster, jobs that print, and processes under watch."""

"""The parts of one commit. Each takes the open transaction and the changes of many jobs."""

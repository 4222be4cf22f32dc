"""Pure functions that fold a job of any size into what fits on a page."""

"""The process around the web application: its socket, its signals and its own log."""

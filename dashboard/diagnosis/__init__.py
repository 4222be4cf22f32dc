"""From observations to reports. Pure: no clock, no I/O beyond loading signatures. `tracker.Tracker` is the way in."""

"""One module for each kind of work. Each has `measure(scale)`, which yields figures and checks the work done."""

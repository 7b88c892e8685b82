"""Compare the runs of a sweep: find them, name them, and score them on the same input."""

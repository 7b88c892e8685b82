"""Load a checkpoint and use it."""

"""The optimizer, learning rates and their schedule."""

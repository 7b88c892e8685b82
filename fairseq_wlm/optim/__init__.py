"""Learning rates and their schedule."""

"""A simulated speech recogniser, and the noise profile that sets its error rates."""

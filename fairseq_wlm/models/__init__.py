"""One encoder, and the heads and models around it."""

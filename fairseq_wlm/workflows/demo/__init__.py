"""The whole job in a few minutes, on a small model-written corpus."""

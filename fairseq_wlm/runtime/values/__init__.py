"""The values of slots."""

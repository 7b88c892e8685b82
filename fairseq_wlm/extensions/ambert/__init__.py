"""AMBERT (Zhang, Li and Li, 2020): an encoder that reads a text as pieces and as phrases."""

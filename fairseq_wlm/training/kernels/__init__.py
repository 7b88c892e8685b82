"""Faster implementations of dropout and the token loss."""

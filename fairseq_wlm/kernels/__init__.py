"""Quicker forms of torch's operations, with the same results."""

"""Chains of commands: the demo and experiments."""

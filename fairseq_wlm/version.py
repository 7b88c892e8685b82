"""The version of the toolkit, and of the wlm-runtime wheel that is built from it."""

__version__ = "0.3.0"

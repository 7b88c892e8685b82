"""A labeler as an HTTP service."""

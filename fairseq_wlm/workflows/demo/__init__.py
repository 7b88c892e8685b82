"""`wlm demo`: the whole pipeline in a few minutes, on a small model-written corpus."""

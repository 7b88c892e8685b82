"""N-gram language models: estimation and scoring."""

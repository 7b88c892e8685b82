"""Error correction without a model: edits, drafts, training labels, the phrase table."""

"""Question answering: a span of a passage, as in SQuAD, or one of several choices, as in RACE."""

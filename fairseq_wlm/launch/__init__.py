"""All that surrounds a run of fairseq's trainer: checks, folders, logs and errors."""

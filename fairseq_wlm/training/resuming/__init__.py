"""Whether a run may resume from a checkpoint. fairseq would, under any options and on any data."""

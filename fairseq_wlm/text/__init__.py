"""Words, pieces, labels and warps. No torch, no fairseq."""

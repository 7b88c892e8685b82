"""Every metric is summed counts and one division. No torch, no fairseq."""

"""Evaluation metrics, each computed from summed counts. They import no torch or fairseq."""

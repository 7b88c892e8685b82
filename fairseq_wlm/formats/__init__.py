"""Files in and out, one module per format. No torch, no fairseq."""

"""Set-up around fairseq's trainer: option checks, output folders, logs and error messages."""

"""What surrounds fairseq's trainer: launching, resuming, repairs, kernels and the optimizer."""

# @package _global_
# Soft-Masked BERT's baseline: the same training, without a detector.
model:
  _name: soft_masked
  masking: none
  hard_threshold: 0.95
  no_residual: false
  detector_dim: 256
task:
  noise: 0.0  # A simulated recogniser also adds and removes words.
  clean_share: 0.0
criterion:
  correction_weight: 0.8
checkpoint:
  best_checkpoint_metric: correction_f1

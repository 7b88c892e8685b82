# @package _global_
# What the pre-training recipes share. Hydra lets these values win over a recipe's own.

task:
  _name: warped_lm
  data: ???
  whole_phrases: false  # True gives a plain model the same masks as AMBERT.

model:
  dropout: 0.1

criterion:
  _name: label_shift

optimizer:
  _name: fused_adam
  adam_eps: 1.0e-6
  weight_decay: 0.01

checkpoint:
  keep_interval_updates: 1
  no_epoch_checkpoints: true

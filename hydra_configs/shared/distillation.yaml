# @package _global_
# What distillation changes in shared/finetuning, whose values would win over the recipe's own.

task:
  noisy_share: 0.5
  unlabelled_share: 0.4

criterion:
  _name: distillation
  anchor_weight: 0.0  # The teacher places the background sentences.

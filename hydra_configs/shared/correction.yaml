# @package _global_
# What the correction recipes share. A model config may override it.

task:
  _name: correction
  data: ???
  noise: 1.0
  warp_rate: 0.0
  confusion_set: null
  confusion_rate: 0.15
  clean_text: null
  clean_share: 0.1
  max_damage: 0.3
  tokens_per_sample: 128

model:
  dropout: 0.1

criterion:
  _name: correction
  correction_weight: 0.5

# On more devices, each update would be of a larger batch, and there would be fewer.
distributed_training:
  distributed_world_size: 1

dataset:
  required_batch_size_multiple: 1
  num_workers: 0

optimization:
  clip_norm: 1.0

optimizer:
  _name: fused_adam
  adam_betas: (0.9, 0.999)
  adam_eps: 1.0e-8
  weight_decay: 0.01

lr_scheduler:
  _name: linear_decay
  warmup_fraction: 0.1
  total_updates: 0  # The length of the run.

checkpoint:
  best_checkpoint_metric: wer
  no_epoch_checkpoints: true

# @package _group_
# AMBERT at full size, on 8 GPUs: 500,000 updates of 1,024 blocks of 512.
#   wlm train pretrain_ambert task.data=DIR checkpoint.save_dir=OUT
# These settings are as recalled from its paper, and have not been checked against it.

defaults:
  - shared: base
  - model: ambert_base
  - warp: mlm

common:
  fp16: true

distributed_training:
  distributed_world_size: 8

task:
  _name: warped_lm
  data: ???
  whole_phrases: false  # True gives a plain model the same masks.
  tokens_per_sample: 512
  pack_lines: true
  passes: 0

model:
  dropout: 0.1

criterion:
  _name: label_shift

dataset:
  max_tokens: 8192  # 16 blocks on each GPU
  num_workers: 2

optimization:
  lr: [1.0e-4]
  max_update: 500000
  update_freq: [8]
  clip_norm: 1.0

optimizer:
  _name: fused_adam
  adam_betas: (0.9, 0.999)
  adam_eps: 1.0e-6
  weight_decay: 0.01

lr_scheduler:
  _name: linear_decay
  warmup_fraction: 0.02
  total_updates: 0  # The length of the run.

checkpoint:
  save_dir: checkpoints/pretrain_ambert
  save_interval_updates: 10000
  keep_interval_updates: 1
  no_epoch_checkpoints: true

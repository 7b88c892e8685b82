# @package _group_
# AMBERT at full size, on 8 GPUs: 500,000 updates of 1,024 blocks of 512.
#   wlm train pretrain_ambert task.data=DIR checkpoint.save_dir=OUT
# These settings are as recalled from its paper, and have not been checked against it.

defaults:
  - shared: base
  - shared/pretraining
  - model: ambert_base
  - warp: mlm

common:
  fp16: true

distributed_training:
  distributed_world_size: 8

task:
  tokens_per_sample: 512
  pack_lines: true
  passes: 0

dataset:
  max_tokens: 8192  # 16 blocks on each GPU
  num_workers: 2

optimization:
  lr: [1.0e-4]
  max_update: 500000
  update_freq: [8]
  clip_norm: 1.0

optimizer:
  adam_betas: (0.9, 0.999)

lr_scheduler:
  _name: linear_decay
  warmup_fraction: 0.02
  total_updates: 0  # The length of the run.

checkpoint:
  save_dir: checkpoints/pretrain_ambert
  save_interval_updates: 10000

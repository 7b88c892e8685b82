# @package _group_
# The paper's run: 56M parameters at 35,000 symbols, 8 GPUs, mixed precision, 100 passes.
#   wlm train pretrain_paper task.data=DIR warp=wlm checkpoint.save_dir=OUT
# The paper gives no optimiser or batch size. These are XLM's, on which it was built.

defaults:
  - shared: base
  - shared/pretraining
  - model: paper
  - warp: wlm

common:
  fp16: true

distributed_training:
  distributed_world_size: 8

task:
  whole_words: false
  mask_whole_words: false
  tokens_per_sample: 256
  pack_lines: true
  sample_break_mode: null
  passes: 100

model:
  freeze_insert_embedding: true  # As in section 3.1.
  weight_init: normal

dataset:
  max_tokens: 8192  # 32 blocks on each GPU
  num_workers: 2

optimization:
  lr: [1.0e-4]
  clip_norm: 5.0

optimizer:
  adam_betas: (0.9, 0.999)

lr_scheduler:
  _name: inverse_sqrt
  warmup_updates: 30000

checkpoint:
  save_dir: checkpoints/pretrain_paper
  save_interval_updates: 10000

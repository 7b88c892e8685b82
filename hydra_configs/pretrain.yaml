# @package _group_
# Pre-train on one CPU or GPU, from random weights or from checkpoint.finetune_from_model.
#   wlm train pretrain task.data=DIR model=tiny warp=wlm checkpoint.save_dir=OUT

defaults:
  - shared: base
  - shared/pretraining
  - model: auto
  - warp: wlm

task:
  whole_words: false
  mask_whole_words: false
  tokens_per_sample: 128
  pack_lines: false
  sample_break_mode: null
  passes: 0

model:
  freeze_insert_embedding: false
  weight_init: neighbours  # It spares a short run a long plateau. The paper's is normal.

# On more devices, each update would be of a larger batch, and there would be fewer.
distributed_training:
  distributed_world_size: 1

dataset:
  max_tokens: 4096
  required_batch_size_multiple: 1
  num_workers: 0

# With no optimization.lr, the task picks one that suits the model's size.
optimization:
  max_update: 10000
  clip_norm: 1.0

optimizer:
  adam_betas: (0.9, 0.98)

# It does not depend on max_update, so a run can be extended.
lr_scheduler:
  _name: inverse_sqrt
  warmup_updates: 500

checkpoint:
  save_dir: checkpoints/pretrain
  save_interval_updates: 1000

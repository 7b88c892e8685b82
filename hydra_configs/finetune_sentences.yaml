# @package _group_
# Classify or score a sentence or a pair, as in GLUE and CLUE, at any size. On a GPU, add
# task.bf16_autocast=true.
#   wlm train finetune_sentences task.data=DIR checkpoint.finetune_from_model=CKPT

defaults:
  - shared: base
  - model: auto

task:
  _name: sentence_labeling
  data: ???
  noise: 0.0

model:
  dropout: 0.1

criterion:
  _name: sentence_labeling
  agreement_weight: 1.0

dataset:
  batch_size: 32
  batch_size_valid: 64
  required_batch_size_multiple: 1
  num_workers: 0

# With no optimization.lr, the task picks one that suits the model's size.
optimization:
  max_epoch: 3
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
  save_dir: checkpoints/finetune_sentences
  best_checkpoint_metric: joint_accuracy  # That is, the task's own metric.
  no_epoch_checkpoints: true

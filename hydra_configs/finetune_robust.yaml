# @package _group_
# Fine-tune on each utterance and on a copy with simulated recognition errors.
#   wlm train finetune_robust task.data=DIR checkpoint.finetune_from_model=CKPT

defaults:
  - shared: base
  - shared/finetuning
  - model: auto

task:
  noise: 1.0

model:
  dropout: 0.0  # The noise is the regularizer.
  crf: true

criterion:
  slot_weight: 0.3

dataset:
  batch_size_valid: 256

optimization:
  max_epoch: 20

checkpoint:
  save_dir: checkpoints/finetune_robust

# @package _group_
# Train a student to answer as a fine-tuned teacher does. `wlm shrink` makes a small one to start from.
#   wlm train distil task.data=DIR criterion.teacher=CKPT checkpoint.finetune_from_model=STUDENT

defaults:
  - shared: base
  - shared/finetuning
  - shared/distillation
  - model: auto

task:
  noise: 1.0

model:
  dropout: 0.0  # No sentence comes twice, so there is nothing to overfit.
  crf: true

criterion:
  slot_weight: 0.3
  teacher: ???
  teacher_weight: 4.0
  temperature: 2.0
  similarity_weight: 40.0

dataset:
  batch_size_valid: 256

optimization:
  max_epoch: 20

checkpoint:
  save_dir: checkpoints/distil

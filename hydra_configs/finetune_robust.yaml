# @package _group_
# Fine-tune on each utterance and on what a simulated recogniser makes of it.
#   wlm train finetune_robust task.data=DIR checkpoint.finetune_from_model=CKPT

defaults:
  - shared: base
  - model: auto

task:
  _name: sentence_labeling
  data: ???
  noise: 1.0

model:
  dropout: 0.0  # The noise takes its place.
  crf: true

criterion:
  _name: sentence_labeling
  slot_weight: 0.3
  agreement_weight: 1.0
  consistency_weight: 0.0  # At 1, it cost more on clean text than it gained on noise.

dataset:
  batch_size: 32
  batch_size_valid: 256
  required_batch_size_multiple: 1
  num_workers: 0

# With no optimization.lr, the task picks one that suits the model's size.
optimization:
  max_epoch: 20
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
  save_dir: checkpoints/finetune_robust
  best_checkpoint_metric: joint_accuracy
  no_epoch_checkpoints: true

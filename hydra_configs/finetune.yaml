# @package _group_
# Fine-tune for intents and slots. The encoder's shape comes from the checkpoint.
#   wlm train finetune task.data=DIR checkpoint.finetune_from_model=CKPT checkpoint.save_dir=OUT

defaults:
  - shared: base
  - model: auto

task:
  _name: sentence_labeling
  data: ???
  noise: 0.0

model:
  dropout: 0.1
  crf: false

criterion:
  _name: sentence_labeling
  slot_weight: 0.15
  agreement_weight: 1.0
  consistency_weight: 0.0

dataset:
  batch_size: 32
  batch_size_valid: 256
  required_batch_size_multiple: 1
  num_workers: 0

# With no optimization.lr, the task picks one that suits the model's size.
optimization:
  max_epoch: 30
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
  save_dir: checkpoints/finetune
  best_checkpoint_metric: joint_accuracy
  no_epoch_checkpoints: true

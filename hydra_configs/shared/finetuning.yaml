# @package _global_
# What the fine-tuning recipes share. Hydra lets these values win over a recipe's own.

task:
  _name: sentence_labeling
  data: ???
  out_of_scope: false
  start_heads: false
  intent_names: false
  noisy_share: null  # With noise, each example gets a misheard copy.
  short_share: 0.0
  swapped_share: 0.0
  speaker_share: 0.0
  speaker_warps: reword-shorten-correct-rule_out-negate-ask-join-hesitate-repeat-courtesy
  background_share: 0.0
  unlabelled_share: 0.0
  valid_repeats: 0

model:
  pooling: first
  intent_scale: 0.0
  freeze_embeddings: null  # True for a vocabulary of over 200,000 pieces.

criterion:
  _name: sentence_labeling
  agreement_weight: 1.0
  anchor_weight: 12.0
  stance_weight: 1.0

# On more devices, each update would be of a larger batch, and there would be fewer.
distributed_training:
  distributed_world_size: 1

dataset:
  batch_size: 32
  required_batch_size_multiple: 1
  num_workers: 0

# With no optimization.lr, the task picks one that suits the model's size.
optimization:
  clip_norm: 1.0

optimizer:
  _name: fused_adam
  adam_betas: (0.9, 0.999)
  adam_eps: 1.0e-8
  weight_decay: 0.01
  head_lr_scale: 1.0

lr_scheduler:
  _name: linear_decay
  warmup_fraction: 0.1
  total_updates: 0  # The length of the run.

checkpoint:
  best_checkpoint_metric: joint_accuracy  # For a sentence task, this is the task's own metric.
  no_epoch_checkpoints: true

# @package _group_
# A left-to-right model on fairseq's own task: model=feed_forward, rnn, lstm or gpt.
#   wlm train language_model task.data=DIR model=lstm checkpoint.save_dir=OUT

defaults:
  - model: lstm

# As in shared/base, whose other options are those of our tasks and encoder.
common:
  user_dir: fairseq_wlm
  log_format: simple
  log_interval: 100
  tensorboard_logdir: ${checkpoint.save_dir}/tensorboard

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${checkpoint.save_dir}
    subdir: ${hydra.runtime.cwd}  # Absolute, so it replaces sweep.dir as the working directory.
  job_logging:
    handlers:
      file:
        filename: /dev/null  # The plugin writes train.log in each job's own folder instead.

task:
  _name: language_modeling
  data: ???
  sample_break_mode: eos  # Each line by itself, as it is scored.
  tokens_per_sample: 512
  shorten_method: none

criterion:
  _name: cross_entropy

# On more devices, each update would be of a larger batch, and there would be fewer.
distributed_training:
  distributed_world_size: 1

dataset:
  max_tokens: 1024
  required_batch_size_multiple: 1
  num_workers: 0

optimization:
  max_update: 2000
  lr: [2.0e-3]
  clip_norm: 1.0

optimizer:
  _name: fused_adam
  adam_betas: (0.9, 0.98)
  adam_eps: 1.0e-8
  weight_decay: 0.01

lr_scheduler:
  _name: linear_decay
  warmup_fraction: 0.05
  total_updates: ${optimization.max_update}

checkpoint:
  save_dir: checkpoints/language_model
  no_epoch_checkpoints: true

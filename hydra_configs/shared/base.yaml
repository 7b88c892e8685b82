# @package _global_
# What every recipe shares. Jobs stay in the directory they were started from, so paths may be
# relative, and everything that a job writes goes under checkpoint.save_dir.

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
  bf16_autocast: null  # True for a wide model, on a CPU that has bfloat16.
  compile_encoder: false
  noise_profile: null
  noise_features: sounds-forms-splits-runs

# Hydra lets a key be overridden only if it is spelled out. A null comes from the model's name.
model:
  encoder_layers: null
  encoder_embed_dim: null
  encoder_ffn_embed_dim: null
  encoder_attention_heads: null
  max_positions: null
  untie_output: null
  family: null
  first_layers: null
  embedding_dim: null
  attention_dropout: null  # As dropout.

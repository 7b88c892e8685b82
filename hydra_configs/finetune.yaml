# @package _group_
# Fine-tune for intents and slots. The encoder's shape comes from the checkpoint.
#   wlm train finetune task.data=DIR checkpoint.finetune_from_model=CKPT checkpoint.save_dir=OUT

defaults:
  - shared: base
  - shared/finetuning
  - model: auto

task:
  noise: 0.0

model:
  dropout: 0.1
  crf: false

criterion:
  slot_weight: 0.15

dataset:
  batch_size_valid: 256

optimization:
  max_epoch: 30

checkpoint:
  save_dir: checkpoints/finetune

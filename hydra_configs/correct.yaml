# @package _group_
# Train a corrector on pairs, and on noise that is learned from them. Add model=soft_masked,
# model=bert_finetuned or model=bert_untuned for substitutions alone.
#   wlm train correct task.data=DIR checkpoint.finetune_from_model=CKPT checkpoint.save_dir=OUT

defaults:
  - shared: base
  - shared/correction
  - model: auto

dataset:
  batch_size: 32
  batch_size_valid: 256

# With no optimization.lr, the task picks one that suits the model's size.
optimization:
  max_epoch: 12

checkpoint:
  save_dir: checkpoints/correct

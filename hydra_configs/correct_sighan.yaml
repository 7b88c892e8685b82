# @package _group_
# Soft-Masked BERT at full size, from bert-base-chinese, on one GPU.
#   wlm train correct_sighan task.data=DIR checkpoint.finetune_from_model=CKPT task.bf16_autocast=true
# The paper first trains on millions of titles with synthetic errors. To imitate that, run this on
# prepared text with task.confusion_set=FILE, then on the pairs from that run's checkpoint.

defaults:
  - shared: base
  - shared/correction
  - model: soft_masked

dataset:
  batch_size: 32
  batch_size_valid: 32

optimization:
  lr: [5.0e-5]
  max_epoch: 10

checkpoint:
  save_dir: checkpoints/correct_sighan

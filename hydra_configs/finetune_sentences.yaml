# @package _group_
# Classify or score a sentence or a pair, as in GLUE and CLUE, or answer questions, as in SQuAD and
# RACE, at any size. On a GPU, add task.bf16_autocast=true.
#   wlm train finetune_sentences task.data=DIR checkpoint.finetune_from_model=CKPT

defaults:
  - shared: base
  - shared/finetuning
  - model: auto

task:
  noise: 0.0

model:
  dropout: 0.1

dataset:
  batch_size_valid: 64

optimization:
  max_epoch: 3

checkpoint:
  save_dir: checkpoints/finetune_sentences

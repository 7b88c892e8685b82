# The paper's layers from random weights, for one large GPU. It is untested at this size.
# The systems share their first weights, text and updates. The claim under test is that WLM's joint
# accuracy on recogniser output is above MLM's.

data:
  text: data/wikipedia
  labelled: data/atis
  asr:
    harsh: data/atis-asr

prepare_text: --vocab-size 16000
pretrain: >
  pretrain model=paper task.pack_lines=true task.bf16_autocast=true task.compile_encoder=true
  dataset.max_tokens=16384 dataset.num_workers=2 optimization.max_update=8000 optimization.lr=5e-4
  lr_scheduler._name=polynomial_decay lr_scheduler.warmup_updates=800
  checkpoint.save_interval=100 checkpoint.save_interval_updates=4000
# Fine-tuning is short, so it keeps no state to resume from.
finetune: >
  finetune task.bf16_autocast=true dataset.batch_size=64 optimization.lr=2e-4
  optimization.max_epoch=15 dataset.validate_interval=5 checkpoint.save_interval=5
  checkpoint.no_last_checkpoints=true checkpoint.no_save_optimizer_state=true
seeds: [1, 2, 3, 4, 5, 6, 7, 8]
train_on_asr: false
jobs: 12  # Its batches are too small for one run to fill a GPU.

systems:
  MLM:
    pretrain: warp=mlm
  WLM:
    pretrain: warp=wlm
    against: [MLM]
  ASR warps:  # Its blocks leave more room for insertions, so these hold as much text.
    pretrain: warp=asr task.tokens_per_sample=144 dataset.max_tokens=18432 dataset.num_workers=10
    against: [MLM]

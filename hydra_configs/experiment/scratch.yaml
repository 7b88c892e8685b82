# The paper's claim, from random weights, at a size for two cores. The systems share their first
# weights, text and updates. `against` fixes the comparisons, and those that decide are joint
# accuracy on each of data.asr, and request accuracy on each of tasks.SLURP.heard that you add.

data:
  text: data/wikipedia
  labelled: data/atis
  asr:
    harsh: data/atis-asr

prepare_text: --vocab-size 4000
pretrain: >
  pretrain model=tiny model.dropout=0 dataset.batch_size=64 dataset.max_tokens=8192
  optimization.max_update=8000 lr_scheduler._name=polynomial_decay lr_scheduler.warmup_updates=500
  checkpoint.save_interval=100 checkpoint.save_interval_updates=1000
# Fine-tuning is short, so it keeps no state to resume from.
finetune: >
  finetune optimization.max_epoch=12 dataset.validate_interval=4 checkpoint.save_interval=4
  checkpoint.no_last_checkpoints=true checkpoint.no_save_optimizer_state=true
seeds: [1, 2, 3, 4, 5, 6, 7, 8]
train_on_asr: false

tasks:
  a tenth:
    train_share: 0.1
    finetune: optimization.max_epoch=45 dataset.validate_interval=15 checkpoint.save_interval=15
  SLURP:
    labelled: data/slurp
    seeds: [1, 2, 3]

# Beside the room that its insertions need, each objective's blocks hold the same 48 pieces.
systems:
  MLM:
    pretrain: &mlm warp=mlm task.tokens_per_sample=50
  WLM:
    pretrain: &wlm warp=wlm task.tokens_per_sample=51
    against: [MLM]
  ASR:
    pretrain: &asr warp=asr task.tokens_per_sample=58
    against: [MLM]
  # Warps double each batch, and so the time.
  MLM + warps:
    pretrain: *mlm
    finetune: task.noise=1
    most_seeds: 3
    against: [MLM]
  WLM + warps:
    pretrain: *wlm
    finetune: task.noise=1
    most_seeds: 3
    against: [MLM + warps]
  ASR + warps:
    pretrain: *asr
    finetune: task.noise=1
    most_seeds: 3
    against: [MLM + warps]

# Every step of the experiment, too briefly to learn much. The data is the demo's, which is
# model-written, and its recogniser is simulated.

data:
  demo: true

prepare_text: --vocab-size 300
pretrain: >
  pretrain model=tiny optimization.max_update=40 dataset.max_tokens=1024
  lr_scheduler.warmup_updates=10 checkpoint.save_interval_updates=20
finetune: finetune optimization.max_epoch=3 dataset.validate_interval=3
seeds: [1, 2]

systems:
  WLM:
    pretrain: warp=wlm
    against: [MLM]
  MLM:
    pretrain: warp=mlm

# The paper's experiment at a size for two cores: the tiny BERT, trained further on each objective.

data:
  text: data/wikipedia
  labelled: data/atis
  asr:
    harsh: data/atis-asr

start: google/bert_uncased_L-2_H-128_A-2
pretrain: >
  pretrain optimization.max_update=1500 lr_scheduler.warmup_updates=150
  checkpoint.save_interval_updates=250
finetune: finetune optimization.max_epoch=12

systems:
  WLM:
    pretrain: warp=wlm
  MLM:
    pretrain: warp=mlm

# What each part of finetune_robust gives.

data:
  labelled: data/atis
  asr:
    harsh: data/atis-asr

start: google/bert_uncased_L-2_H-128_A-2
train_on_asr: false
split: valid
seeds: [1]
finetune: finetune_robust

systems:
  robust:
    finetune: ""
  no CRF:
    finetune: model.crf=false
  random noise:
    finetune: task.noise_features=none
  no noise:
    finetune: task.noise=0 optimization.lr=2e-3

# Plain against robust fine-tuning of the tiny BERT, on transcripts alone.

data:
  labelled: data/atis
  asr:
    harsh: data/atis-asr

start: google/bert_uncased_L-2_H-128_A-2
train_on_asr: false

systems:
  plain:
    finetune: finetune
  robust:
    finetune: finetune_robust

# The paper's experiment: 56M parameters from scratch, on a machine with 8 GPUs. It takes over a week.

data:
  text: data/wikipedia
  labelled: data/atis
  asr:
    harsh: data/atis-asr

prepare_text: --vocab-size 35000 --shards 8
pretrain: pretrain_paper
jobs: 1  # Pre-training takes all the GPUs.

systems:
  WLM:
    pretrain: warp=wlm
  MLM:
    pretrain: warp=mlm

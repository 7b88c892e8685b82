# @package task
# BERT's masked language model, the baseline.
warp_rate: 0.15
mask_share: null  # What the others leave: 0.8.
keep_share: 0.1
rand_share: 0.1
insert_share: 0.0
drop_share: 0.0
extra_shares: null
noise: 0.0

# @package task
# The paper's warped language model.
warp_rate: 0.15
mask_share: null  # What the others leave: 0.6.
keep_share: 0.1
rand_share: 0.1
insert_share: 0.1
drop_share: 0.1
extra_shares: null
noise: 0.0

# @package task
# A simulated recogniser replaces, inserts and drops; a tenth of the rest is masked or kept.
warp_rate: 0.1
mask_share: null  # What the others leave: 0.85.
keep_share: 0.15
rand_share: 0.0
insert_share: 0.0
drop_share: 0.0
extra_shares: null
noise: 0.25

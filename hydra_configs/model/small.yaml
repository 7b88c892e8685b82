# @package _group_
# 4 layers x 256, 4 heads.
_name: wlm_small

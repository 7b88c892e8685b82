# @package _group_
# 2 layers x 128, 2 heads.
_name: wlm_tiny

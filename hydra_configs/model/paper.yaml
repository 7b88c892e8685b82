# @package _group_
# 12 layers x 512, 16 heads.
_name: wlm_paper

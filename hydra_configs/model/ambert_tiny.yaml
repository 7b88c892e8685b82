# @package _group_
# AMBERT with 2 layers x 128, 2 heads.
_name: ambert_tiny
variant: null  # shared, combo or hybrid. A null is the checkpoint's, or else shared.
isolate_grains: false

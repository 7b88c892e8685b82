# @package _group_
# AMBERT with 12 layers x 768, 12 heads.
_name: ambert_base
variant: null  # shared, combo or hybrid. A null is the checkpoint's, or else shared.
isolate_grains: false

# @package _group_
# AMBERT in the shape of the checkpoint that the run starts from.
_name: ambert
variant: null  # shared, combo or hybrid. A null is the checkpoint's, or else shared.
isolate_grains: false

# @package _group_
# The shape of the checkpoint that the run starts from; with none, tiny's.
_name: wlm

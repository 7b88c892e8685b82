"""Importing this module registers our tasks, models and the rest with fairseq."""

from fairseq_wlm.tasks.checkpoint import state_of_data
from fairseq_wlm.tasks.stock_language_model import start_run
from fairseq_wlm.training.repairs.checkpoint_copies import copy_checkpoints_atomically
from fairseq_wlm.training.repairs.divergence import stop_at_divergence
from fairseq_wlm.training.repairs.gather import replace_all_gather_list
from fairseq_wlm.training.repairs.quick_updates import quicken_updates
from fairseq_wlm.training.repairs.stock_task import extend_language_modeling

extend_language_modeling(state_of_data, start_run)
copy_checkpoints_atomically()
replace_all_gather_list()
quicken_updates()
stop_at_divergence()

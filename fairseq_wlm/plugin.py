"""Importing this module registers our tasks, models and the rest with fairseq."""

# ruff: noqa: F401 (each module registers itself as it is imported)

import fairseq_wlm.conversion.roberta_start
import fairseq_wlm.criterions.correction
import fairseq_wlm.criterions.label_shift
import fairseq_wlm.criterions.sentence_labeling
import fairseq_wlm.extensions.ambert.model
import fairseq_wlm.extensions.classic_lm.causal_model
import fairseq_wlm.extensions.classic_lm.neural
import fairseq_wlm.extensions.classic_lm.stock_task
import fairseq_wlm.extensions.distillation.criterion
import fairseq_wlm.extensions.questions.checkpoints
import fairseq_wlm.extensions.spelling.confusion
import fairseq_wlm.extensions.spelling.soft_masked
import fairseq_wlm.models.wlm
import fairseq_wlm.tasks.correction
import fairseq_wlm.tasks.sentence_labeling
import fairseq_wlm.tasks.warped_lm
import fairseq_wlm.training.optim.fused_adam
import fairseq_wlm.training.optim.linear_decay
from fairseq_wlm.inference.pretrained import extend_robertas_from_pretrained
from fairseq_wlm.tasks.sentence_prediction import extend_sentence_prediction
from fairseq_wlm.training.repairs.checkpoint_copies import copy_checkpoints_atomically
from fairseq_wlm.training.repairs.config_copies import copy_options_without_parents
from fairseq_wlm.training.repairs.divergence import stop_at_divergence
from fairseq_wlm.training.repairs.gather import replace_all_gather_list
from fairseq_wlm.training.repairs.out_of_memory import stop_when_no_batch_fits
from fairseq_wlm.training.repairs.quick_updates import quicken_updates
from fairseq_wlm.training.stored_config import migrate_checkpoints_on_load

migrate_checkpoints_on_load()
copy_checkpoints_atomically()
copy_options_without_parents()
replace_all_gather_list()
quicken_updates()
stop_at_divergence()
stop_when_no_batch_fits()
extend_robertas_from_pretrained()
extend_sentence_prediction()

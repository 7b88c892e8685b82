"""Extend fairseq's `language_modeling` task to check its start, and to save its vocabulary.

`LanguageModelingTask.state_dict` is empty, so a checkpoint would need its data folder.
"""

from pathlib import Path
from typing import Any

from fairseq.tasks.language_modeling import LanguageModelingTask

from fairseq_wlm.errors import WlmError
from fairseq_wlm.tasks.checkpoint import state_of_data
from fairseq_wlm.training.components import support
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.training.repairs.run_state import early_stopping, whole_config
from fairseq_wlm.training.repairs.startup import uses_plugin
from fairseq_wlm.training.resuming.inputs import Fingerprints, fingerprint_inputs
from fairseq_wlm.training.resuming.saved_run import SavedRun, restored_checkpoint

_stock_build_model = LanguageModelingTask.build_model


def _build_model(task: Any, args: Any, from_checkpoint: bool = False) -> Any:
    """Training calls this once, before it restores a checkpoint."""
    model = _stock_build_model(task, args, from_checkpoint)
    run = None if from_checkpoint else whole_config(task.args)
    if run is not None and uses_plugin(run.common):
        task.run_state = _start_run(run)
    return model


def _state_dict(task: Any) -> dict[str, Any]:
    try:
        state = state_of_data(task.args.data)
    except WlmError:  # Only fairseq can read this folder.
        state = {}
    return state | getattr(task, "run_state", {})


def _start_run(run: Any) -> dict[str, Any]:
    """Check the checkpoint that `run` starts from. Return what its own checkpoints should add."""
    inputs: Fingerprints = fingerprint_inputs(run)
    if restored := restored_checkpoint(run.checkpoint):
        inputs = SavedRun(restored, read_fairseq_checkpoint(restored)).go_on(run, inputs)
    elif pretrained := run.checkpoint.finetune_from_model:
        read_fairseq_checkpoint(Path(pretrained))
    # The early-stopping state is fairseq's own dict, so each checkpoint saves it as it then is.
    return {"inputs": inputs, "early_stopping": early_stopping()}


LanguageModelingTask.build_model = _build_model
LanguageModelingTask.state_dict = _state_dict
support("task", "language_modeling")
support("criterion", "cross_entropy")
support("model", "lstm_lm", "transformer_lm")

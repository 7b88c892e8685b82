"""The start of a run of fairseq's `language_modeling` task, checked as our own tasks check it."""

from pathlib import Path
from typing import Any

from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.training.repairs.run_state import early_stopping
from fairseq_wlm.training.resuming.inputs import Fingerprints, fingerprint_inputs
from fairseq_wlm.training.resuming.saved_run import SavedRun, restored_checkpoint


def start_run(run: Any) -> dict[str, Any]:
    """Check the checkpoint that `run` starts from. Return what its own checkpoints should add."""
    inputs: Fingerprints = fingerprint_inputs(run)
    if restored := restored_checkpoint(run.checkpoint):
        inputs = SavedRun(restored, read_fairseq_checkpoint(restored)).go_on(run, inputs)
    elif pretrained := run.checkpoint.finetune_from_model:
        read_fairseq_checkpoint(Path(pretrained))
    # The early-stopping state is fairseq's own dict, so each checkpoint saves it as it then is.
    return {"inputs": inputs, "early_stopping": early_stopping()}

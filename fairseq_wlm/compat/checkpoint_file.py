"""`load_checkpoint_to_cpu`, with safe loading enforced and errors that name the file."""

import pickle
from functools import partial
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils

from fairseq_wlm.compat.guest import in_this_thread
from fairseq_wlm.errors import WlmError


def read_fairseq_checkpoint(path: Path) -> dict[str, Any]:
    if path.is_dir():
        inside = [str(file) for file in sorted(path.glob("checkpoint_*.pt"), reverse=True)][:2]
        example = f", such as {' or '.join(inside)}" if inside else ""
        raise WlmError(f"{path} is a folder. Name a checkpoint file{example}.")
    if not path.exists():
        raise WlmError(f"the checkpoint {path} does not exist. Check the path.")
    try:
        # Only an explicit argument overrides TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD, which many set.
        with in_this_thread(torch, "load", partial(torch.load, weights_only=True)):
            return checkpoint_utils.load_checkpoint_to_cpu(str(path))
    except Exception as error:  # Damaged bytes can make the unpickler raise anything.
        problem = "cut short, unreadable or not a fairseq checkpoint. Copy it again, or name"
        if isinstance(error, pickle.UnpicklingError):
            problem = "not a checkpoint, or holds objects that are unsafe to load. Name"
        raise WlmError(f"{path} is {problem} a .pt file that training wrote.") from error

"""`load_checkpoint_to_cpu`, with errors that name the file."""

import os
import pickle
from pathlib import Path
from typing import Any
from unittest.mock import patch

from fairseq import checkpoint_utils

from fairseq_wlm.errors import WlmError


def read_fairseq_checkpoint(path: Path) -> dict[str, Any]:
    if path.is_dir():
        inside = [str(file) for file in sorted(path.glob("checkpoint_*.pt"), reverse=True)][:2]
        example = f", such as {' or '.join(inside)}" if inside else ""
        raise WlmError(f"{path} is a folder. Name a checkpoint file{example}.")
    if not path.exists():
        raise WlmError(f"the checkpoint {path} does not exist. Check the path.")
    try:
        # Many of fairseq's users set this, to get past torch's refusal of its checkpoints.
        with patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="0"):
            return checkpoint_utils.load_checkpoint_to_cpu(str(path))
    except pickle.UnpicklingError as error:
        raise WlmError(
            f"{path} is not a checkpoint, or holds objects that are unsafe to load. "
            "Name a .pt file that training wrote."
        ) from error
    except Exception as error:  # Damaged bytes can make the unpickler raise anything.
        raise WlmError(
            f"{path} is cut short, unreadable or not a fairseq checkpoint. Copy it again, or name "
            "a .pt file that training wrote."
        ) from error

"""`load_checkpoint_to_cpu`, with safe loading enforced, damage detected, and the file named."""

import pickle
import zipfile
from argparse import Namespace
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils

from fairseq_wlm.errors import NewerFormatError, WlmError
from fairseq_wlm.training.repairs.side_effects import in_this_thread

# Far above any trained weight. One wild update can leave weights that are finite, yet give NaN.
_LARGEST_WEIGHT = 1e6


def read_fairseq_checkpoint(path: Path) -> dict[str, Any]:
    if path.is_dir():
        inside = [str(file) for file in sorted(path.glob("checkpoint_*.pt"), reverse=True)][:2]
        example = f", such as {' or '.join(inside)}" if inside else ""
        raise WlmError(f"{path} is a folder. Name a checkpoint file{example}.")
    if not path.exists():
        raise WlmError(f"the checkpoint {path} does not exist. Check the path.")
    require_checksums(path)
    contents = _load(path)
    require_usable_weights(contents.get("model") or {}, path)
    return contents


def has_our_task_state(path: Path) -> bool:
    """Whether a file is a checkpoint of this plugin's, found without reading its weights."""
    try:
        with torch.serialization.safe_globals(
            [] if Namespace in torch.serialization.get_safe_globals() else [Namespace]
        ):
            contents = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        return "format_version" in contents["task_state"]
    except Exception:  # Any other file is left to fairseq, which reports what is wrong with it.
        return False


def require_usable_weights(weights: Mapping[str, Any], source: object) -> None:
    if name := unusable_weight(weights):
        raise WlmError(
            f"{source} has NaN, infinite or huge weights, in {name}. Its training diverged, or it "
            "is damaged. Use an earlier checkpoint, or train again with a lower learning rate."
        )


def unusable_weight(weights: Mapping[str, Any]) -> str | None:
    """The name of the first tensor that holds NaN, infinity or a huge number."""
    for name, weight in weights.items():
        is_numbers = torch.is_tensor(weight) and weight.is_floating_point() and weight.numel()
        # fairseq leaves `_float_tensor` uninitialized, and uses only its type.
        if is_numbers and not name.endswith("_float_tensor"):
            extremes = map(float, torch.aminmax(weight.detach()))
            if not all(abs(extreme) < _LARGEST_WEIGHT for extreme in extremes):
                return name
    return None


def require_checksums(path: Path) -> None:
    """torch writes a zip, and never checks its CRCs. Its older format has none."""
    try:
        if not zipfile.is_zipfile(path):
            return
        with zipfile.ZipFile(path) as archive:
            # `set_crc32_options(False)` has torch write zeros for them.
            has_checksums = any(member.CRC for member in archive.infolist())
            if has_checksums and (member := archive.testzip()) is not None:
                raise zipfile.BadZipFile(member)
    except Exception as error:  # A damaged header can make zipfile raise anything.
        raise WlmError(
            f"{path} is damaged: it fails its checksums. Copy it again, or use another checkpoint."
        ) from error


def _load(path: Path) -> dict[str, Any]:
    try:
        # Only an explicit argument overrides TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD, which many set.
        with in_this_thread(torch, "load", partial(torch.load, weights_only=True)):
            return checkpoint_utils.load_checkpoint_to_cpu(str(path))
    except NewerFormatError as error:  # fairseq does not tell the migration which file it has.
        raise NewerFormatError(path, error.problem) from error
    except Exception as error:  # Damaged bytes can make the unpickler raise anything.
        problem = "cut short, unreadable or not a fairseq checkpoint. Copy it again, or name"
        if isinstance(error, pickle.UnpicklingError):
            problem = "not a checkpoint, or holds objects that are unsafe to load. Name"
        raise WlmError(f"{path} is {problem} a .pt file that training wrote.") from error

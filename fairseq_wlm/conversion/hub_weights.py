"""Read a Hugging Face model's weights, from the hub or a folder, without building the model."""

import pickle
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from fairseq_wlm.conversion.key_table import Weights
from fairseq_wlm.errors import WlmError
from fairseq_wlm.hub import UnreachableError, find_file, read_json
from fairseq_wlm.training.repairs.checkpoint_file import require_checksums

_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_INDEX = ".index.json"


def read_weights(name: str) -> Weights:
    """The raw state dict. Loading through transformers would randomly initialise missing keys."""
    failures = []
    for file in (each + suffix for each in _WEIGHT_FILES for suffix in ("", _INDEX)):
        try:
            paths = _find_shards(name, file)
        except UnreachableError as error:
            # Offline, a file that the cache lacks cannot be told from one that the model lacks.
            failures.append(error)
            continue
        if paths:
            return {key: weight for path in paths for key, weight in _read_tensors(path).items()}
    if failures:
        raise failures[0]
    raise WlmError(f"{name} has no {' or '.join(_WEIGHT_FILES)}. Name a PyTorch model.")


def _find_shards(name: str, file: str) -> list[Path]:
    path = find_file(name, file)
    if path is None or not file.endswith(_INDEX):
        return [path] if path else []
    shards = sorted(set(read_json(path).get("weight_map", {}).values()))
    return [find_file(name, shard) or Path(name, shard) for shard in shards]


def _read_tensors(path: Path) -> Weights:
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        require_checksums(path)
        return torch.load(path, map_location="cpu", weights_only=True)
    except (EOFError, OSError, RuntimeError, SafetensorError, pickle.UnpicklingError) as error:
        raise WlmError(
            f"{path} is missing, damaged or unsafe to load. Get the model again."
        ) from error

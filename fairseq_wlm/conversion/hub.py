"""Read a Hugging Face model's files, from the hub or a folder, without building the model."""

import json
import pickle
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers.utils.hub import cached_file

from fairseq_wlm.conversion.key_table import Weights
from fairseq_wlm.errors import WlmError

_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")


def read_config(name: str) -> dict[str, Any]:
    try:
        path = cached_file(name, "config.json")
    except (OSError, ValueError):
        path = None
    if path is None:
        raise WlmError(
            f"{name} is neither a folder with config.json nor a model that the Hugging Face hub "
            "gives us. Check the name, the connection and, for a private model, HF_TOKEN."
        )
    return _read_json(path)


def read_weights(name: str) -> Weights:
    """The raw state dict. Loading through transformers would randomly initialise missing keys."""
    for file in _WEIGHT_FILES:
        if path := _find(name, file):
            return _read_tensors(path)
        if index := _find(name, f"{file}.index.json"):
            weights: Weights = {}
            for shard in sorted(set(_read_json(index).get("weight_map", {}).values())):
                weights |= _read_tensors(_find(name, shard) or Path(name, shard))
            return weights
    raise WlmError(f"{name} has no {' or '.join(_WEIGHT_FILES)}. Name a PyTorch model.")


def _find(name: str, file: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    try:
        return Path(cached_file(name, file) or "")
    except OSError as error:
        # transformers wraps every failure alike, and a lost connection is not an absent file.
        if "does not appear to have" in str(error):
            return None
        cause = str(error.__cause__ or error).splitlines()[0]
        raise WlmError(f"cannot fetch {file} of {name}: {cause} Try again.") from error


def _read_json(path: str | Path) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(path).read_bytes()))
    except (TypeError, ValueError) as error:
        raise WlmError(f"{path} is not a JSON object ({error}). Get the model again.") from error


def _read_tensors(path: Path) -> Weights:
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return torch.load(path, map_location="cpu", weights_only=True)
    except (EOFError, OSError, RuntimeError, SafetensorError, pickle.UnpicklingError) as error:
        raise WlmError(
            f"{path} is missing, damaged or unsafe to load. Get the model again."
        ) from error

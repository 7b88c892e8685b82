"""Read a Hugging Face model's files, from the hub or a folder, without building the model."""

import json
import pickle
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers.utils.hub import cached_file

from fairseq_wlm.compat.checkpoint_file import require_checksums
from fairseq_wlm.conversion.key_table import Weights
from fairseq_wlm.errors import WlmError

_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_INDEX = ".index.json"


class _UnreachableError(WlmError):
    """A file is not in the cache, and the hub did not answer."""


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
    failures = []
    for file in (each + suffix for each in _WEIGHT_FILES for suffix in ("", _INDEX)):
        try:
            paths = _find_shards(name, file)
        except _UnreachableError as error:
            # Offline, a file that the cache lacks cannot be told from one that the model lacks.
            failures.append(error)
            continue
        if paths:
            return {key: weight for path in paths for key, weight in _read_tensors(path).items()}
    if failures:
        raise failures[0]
    raise WlmError(f"{name} has no {' or '.join(_WEIGHT_FILES)}. Name a PyTorch model.")


def _find_shards(name: str, file: str) -> list[Path]:
    path = _find(name, file)
    if path is None or not file.endswith(_INDEX):
        return [path] if path else []
    shards = sorted(set(_read_json(path).get("weight_map", {}).values()))
    return [_find(name, shard) or Path(name, shard) for shard in shards]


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
        raise _UnreachableError(f"cannot fetch {file} of {name}: {cause} Try again.") from error


def _read_json(path: str | Path) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(path).read_bytes()))
    except (TypeError, ValueError) as error:
        raise WlmError(f"{path} is not a JSON object ({error}). Get the model again.") from error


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

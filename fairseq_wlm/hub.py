"""Find a Hugging Face model's files, on the hub or in a folder, without building the model."""

import json
from pathlib import Path
from typing import Any

from transformers.utils.hub import cached_file

from fairseq_wlm.errors import WlmError


class UnreachableError(WlmError):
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
    return read_json(path)


def find_file(name: str, file: str) -> Path | None:
    """The local path of one of the model's files, or None if the model has no such file."""
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    try:
        return Path(cached_file(name, file) or "")
    except OSError as error:
        # transformers wraps every failure alike, and a lost connection is not an absent file.
        if "does not appear to have" in str(error):
            return None
        cause = str(error.__cause__ or error).splitlines()[0]
        raise UnreachableError(f"cannot fetch {file} of {name}: {cause} Try again.") from error


def read_json(path: str | Path) -> dict[str, Any]:
    try:
        return dict(json.loads(Path(path).read_bytes()))
    except (TypeError, ValueError) as error:
        raise WlmError(f"{path} is not a JSON object ({error}). Get the model again.") from error

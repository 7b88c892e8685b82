"""An option of a task, model, criterion or optimizer."""

from dataclasses import field
from typing import Any


def option(default: Any, description: str) -> Any:
    """A dataclass field, from which fairseq makes a flag and a config key."""
    return field(default=default, metadata={"help": description})

"""Values to put into a template whose slot has no list."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml


@cache
def stand_ins() -> dict[str, Any]:
    """The tables of `stand_ins.yaml`, which says what each is for."""
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())

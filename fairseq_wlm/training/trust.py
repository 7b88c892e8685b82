"""Refuse a checkpoint that could have fairseq run code from its options."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairseq.criterions import CRITERION_REGISTRY
from fairseq.models import ARCH_MODEL_NAME_REGISTRY, MODEL_REGISTRY
from fairseq.tasks import TASK_REGISTRY

from fairseq_wlm.errors import WlmError
from fairseq_wlm.training import components

# For each config group, the second key that may hold its name.
_NAME_KEYS: dict[components.Group, str] = {
    "task": "task",
    "model": "arch",
    "criterion": "criterion",
}
_REGISTRIES: dict[components.Group, Mapping[str, type]] = {
    "task": TASK_REGISTRY,
    "model": MODEL_REGISTRY,
    "criterion": CRITERION_REGISTRY,
}
# Options that fairseq's own layers pass to `eval`. They may hold only numbers.
_EVALUATED = ("adaptive_input_cutoff", "adaptive_softmax_cutoff", "character_filters")
_NUMBERS = re.compile(r"[\d\s,()\[\]]*")


def require_supported(contents: Mapping[str, Any], path: Path) -> None:
    """Check the task, model and criterion that a checkpoint names, and the model's options."""
    for part, alias in _NAME_KEYS.items():
        options = contents["cfg"][part]
        # fairseq looks for the name in either place.
        for name in {options._name, getattr(options, alias, None)}:
            if name or not options._name:
                require_trusted(part, name, path)
    for key in _EVALUATED:
        if not _NUMBERS.fullmatch(str(getattr(contents["cfg"].model, key, None) or "")):
            raise WlmError(f"{path} has code for {key}, so it is unsafe to load. Do not use it.")


def require_trusted(group: components.Group, name: Any, path: Path) -> None:
    """Refuse a name that this program lacks. The checkpoint's `user_dir` is never imported."""
    family = ARCH_MODEL_NAME_REGISTRY.get(name, name) if group == "model" else name
    if (component := _REGISTRIES[group].get(family)) is None:
        raise WlmError(
            f"{path} names the {group} {name!r}, which is not registered. Give its plugin's folder "
            "as --user-dir (`wlm --user-dir DIR COMMAND`), or in Python import the plugin first. "
            "If it has no plugin, upgrade fairseq_wlm."
        )
    if components.is_stock(component) and family not in components.SUPPORTED[group]:
        raise WlmError(
            f"{path} names the {group} {name!r}, which fairseq_wlm does not support: some of "
            "fairseq's own run code from their options. Use a checkpoint trained with fairseq_wlm."
        )

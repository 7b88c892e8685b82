"""Self-contained checkpoints: the task state holds the vocabulary, tokenizer and labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq.criterions import CRITERION_REGISTRY
from fairseq.models import ARCH_MODEL_NAME_REGISTRY, MODEL_REGISTRY
from fairseq.tasks import TASK_REGISTRY

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.model_folder import checkpoint_in
from fairseq_wlm.formats.stored.prepared import open_shards
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.tasks import components
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint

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


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    contents: dict[str, Any]  # As fairseq's trainer wrote it.
    task_state: TaskState

    @property
    def cfg(self) -> Any:
        return self.contents["cfg"]

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        components.import_plugins()
        contents = read_fairseq_checkpoint(path := checkpoint_in(path))
        try:
            plain, task = contents.get("task_state") or {}, contents["cfg"].task
            if task._name not in TASK_REGISTRY:  # Its state may be of any form.
                _require_trusted("task", task._name, path)
            if "vocabulary" not in plain and _is_stock_task(task._name):
                plain = state_of_data(task.data)  # It was trained without this plugin.
            task_state = TaskState.from_plain(plain, path)
            _require_supported(contents, path)
        except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise WlmError(f"{path} is damaged ({error!r}). Copy it again.") from error
        return cls(path, contents, task_state)


def state_of_data(data: str) -> dict[str, Any]:
    """The task state that a data folder implies, for a task of fairseq's own, which keeps none."""
    return TaskState(open_shards(data)[0].vocabulary, None).to_plain()


def _is_stock_task(name: str) -> bool:
    return name in components.SUPPORTED["task"]


def _require_supported(contents: Mapping[str, Any], path: Path) -> None:
    """Refuse a checkpoint that could have fairseq run code from its options."""
    for part, alias in _NAME_KEYS.items():
        options = contents["cfg"][part]
        # fairseq looks for the name in either place.
        for name in {options._name, getattr(options, alias, None)}:
            if name or not options._name:
                _require_trusted(part, name, path)
    for key in _EVALUATED:
        if not _NUMBERS.fullmatch(str(getattr(contents["cfg"].model, key, None) or "")):
            raise WlmError(f"{path} has code for {key}, so it is unsafe to load. Do not use it.")


def _require_trusted(group: components.Group, name: Any, path: Path) -> None:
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

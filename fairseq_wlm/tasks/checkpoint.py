"""Self-contained checkpoints: the task state holds the vocabulary, tokenizer and labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq.models import ARCH_MODEL_NAME_REGISTRY

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.model_folder import checkpoint_in
from fairseq_wlm.formats.stored.prepared import open_shards
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint

_CAUSAL = ("feed_forward_lm", "rnn_lm", "lstm_lm", "transformer_lm")
_NUMBERS = re.compile(r"[\d\s,()\[\]]*")
# For each config group: the second key that may hold its name, and the supported names.
_SUPPORTED = {
    "task": ("task", {"warped_lm", "sentence_labeling", "correction", "language_modeling"}),
    "model": ("arch", {"wlm", "soft_masked", "ambert", "roberta", *_CAUSAL}),
    "criterion": ("criterion", {"label_shift", "sentence_labeling", "correction", "cross_entropy"}),
}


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
        contents = read_fairseq_checkpoint(path := checkpoint_in(path))
        try:
            plain, task = contents.get("task_state") or {}, contents["cfg"].task
            if "vocabulary" not in plain and task._name == "language_modeling":
                # It was trained without this plugin.
                plain = TaskState(open_shards(task.data)[0].vocabulary, None).to_plain()
            task_state = TaskState.from_plain(plain, path)
            _require_supported(contents, path)
        except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise WlmError(f"{path} is damaged ({error!r}). Copy it again.") from error
        return cls(path, contents, task_state)


def state_of_data(data: str) -> dict[str, Any]:
    """The task state for a data folder; empty if only fairseq can read the folder."""
    try:
        return TaskState(open_shards(data)[0].vocabulary, None).to_plain()
    except WlmError:
        return {}


def _require_supported(contents: Mapping[str, Any], path: Path) -> None:
    """Some fairseq components run `eval` on their options, which safe loading does not cover."""
    for part, (alias, supported) in _SUPPORTED.items():
        options = contents["cfg"][part]
        # fairseq looks for the name in either place.
        for name in {options._name, getattr(options, alias, None)}:
            family = ARCH_MODEL_NAME_REGISTRY.get(name, name) if part == "model" else name
            if family not in supported and (name or not options._name):
                raise WlmError(
                    f"{path} names the {part} {name!r}, which fairseq_wlm does not support. "
                    "Use a checkpoint trained with fairseq_wlm, or upgrade it."
                )
    for key in ("adaptive_input_cutoff", "adaptive_softmax_cutoff", "character_filters"):
        if not _NUMBERS.fullmatch(str(getattr(contents["cfg"].model, key, None) or "")):
            raise WlmError(f"{path} has code for {key}, so it is unsafe to load. Do not use it.")

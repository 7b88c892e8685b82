"""A checkpoint stands alone: its task's state holds the vocabulary, tokenizer and labels."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq import checkpoint_utils

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.version import FORMAT_VERSION, require_known_version
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class TaskState:
    vocabulary: Vocabulary
    labels: LabelSet | None

    def to_plain(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "vocabulary": self.vocabulary.state(),
            "labels": self.labels and self.labels.state(),
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any], source: object) -> "TaskState":
        if "vocabulary" not in plain:
            raise WlmError(
                f"{source} was not made by fairseq_wlm: it holds no vocabulary. "
                "Name a checkpoint of the warped_lm or sentence_labeling task."
            )
        require_known_version(plain.get("format_version"), source)
        labels = plain["labels"] and LabelSet.from_state(plain["labels"])
        return cls(Vocabulary.from_state(plain["vocabulary"]), labels)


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
        contents = read_fairseq_checkpoint(path)
        return cls(path, contents, TaskState.from_plain(contents.get("task_state", {}), path))


def read_fairseq_checkpoint(path: Path) -> dict[str, Any]:
    if path.is_dir():
        inside = [str(file) for file in sorted(path.glob("checkpoint_*.pt"), reverse=True)][:2]
        example = f", such as {' or '.join(inside)}" if inside else ""
        raise WlmError(f"{path} is a folder. Name a checkpoint file{example}.")
    if not path.exists():
        raise WlmError(f"the checkpoint {path} does not exist. Check the path.")
    try:
        return checkpoint_utils.load_checkpoint_to_cpu(str(path))
    except pickle.UnpicklingError as error:
        raise WlmError(
            f"{path} is not a checkpoint, or holds objects that are unsafe to load. "
            "Name a .pt file that training wrote."
        ) from error
    except (EOFError, IndexError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise WlmError(
            f"{path} is cut short, unreadable or not a fairseq checkpoint. Copy it again, or name "
            "a .pt file that training wrote."
        ) from error

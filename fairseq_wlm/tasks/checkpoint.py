"""A checkpoint stands alone: its task's state holds the vocabulary, tokenizer and labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_wlm.compat.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.version import FORMAT_VERSION, require_known_version
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class TaskState:
    vocabulary: Vocabulary
    labels: LabelSet | None
    normalization: Normalization = Normalization.NONE

    def to_plain(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "vocabulary": self.vocabulary.state(),
            "labels": self.labels and self.labels.state(),
            "normalization": self.normalization.value,
        }

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any], source: object) -> "TaskState":
        if "vocabulary" not in plain:
            raise WlmError(
                f"{source} was not made by fairseq_wlm: it holds no vocabulary. "
                "If it is a RoBERTa from stock fairseq, convert it with `wlm import-fairseq`."
            )
        require_known_version(plain.get("format_version"), source)
        labels = plain["labels"] and LabelSet.from_state(plain["labels"])
        normalization = Normalization(plain.get("normalization", "none"))
        return cls(Vocabulary.from_state(plain["vocabulary"]), labels, normalization)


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

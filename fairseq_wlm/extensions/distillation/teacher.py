"""A fine-tuned labeler, which reads a student's batches in its own vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.checkpoints import restore_model
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.windows import Window, pad_windows, whole_window
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.utterance import Utterance, second_of
from fairseq_wlm.training.kernels.bfloat16 import LEAST_WIDTH, has_fast_bfloat16
from fairseq_wlm.training.kernels.cache import cache_kernels


class Taught(NamedTuple):
    """The teacher's logits and embeddings for a batch. Each is None if it gives none."""

    intents: Tensor | None
    tags: Tensor | None
    embeddings: Tensor | None = None
    stances: Tensor | None = None


@dataclass(frozen=True)
class Teacher:
    path: Path
    model: Any
    state: TaskState
    in_bfloat16: bool

    @classmethod
    def load(cls, path: Path, student: TaskState | None = None) -> "Teacher":
        """Load a checkpoint, and check that it can teach a `student`."""
        checkpoint = Checkpoint.read(path)
        state = checkpoint.task_state
        if not state.labels or label_kind(state.labels):
            raise WlmError(f"{path} has no intents, classes or slots to teach. Fine-tune it first.")
        if student and (difference := _difference(state, student)):
            raise WlmError(
                f"the teacher {path} has other {difference} than this data. Prepare the data as "
                "the teacher's was."
            )
        model, _ = restore_model(checkpoint, "cpu")
        in_bfloat16 = has_fast_bfloat16() and model.shape.encoder_embed_dim >= LEAST_WIDTH
        if in_bfloat16:
            cache_kernels()
        return cls(path, model, state, in_bfloat16)

    @torch.no_grad()
    def outputs(self, given: Sequence[Utterance], device: torch.device) -> Taught:
        if next(self.model.parameters()).device != device:
            self.model.to(device)
        inputs = pad_windows(list(map(self._window, given)))
        tokens, positions = (torch.from_numpy(each).to(device) for each in inputs)
        run = self.model.embed if self.model.gives_outputs else self.model
        with torch.autocast("cpu", torch.bfloat16, enabled=self.in_bfloat16):
            return Taught(*run(tokens, positions))

    def _window(self, utterance: Utterance) -> Window:
        words = self.state.vocabulary.encode_utterance(utterance.words, second_of(utterance))
        limit = self.model.max_positions()
        window = whole_window(utterance, list(chain(*words)), list(map(len, words)), limit)
        if len(window.tokens) > limit:
            raise WlmError(
                f"{utterance.text!r:.60} takes {len(window.tokens)} positions, and the teacher "
                f"{self.path} has {limit}. Split the example."
            )
        return window


def _difference(teacher: TaskState, student: TaskState) -> str | None:
    """The name of what keeps their outputs from being compared, if anything does."""
    for name in ("intents", "tags", "regresses", "reads_pairs"):
        if getattr(teacher.labels, name) != getattr(student.labels, name):
            return "labels"
    return "normalization" if teacher.normalization is not student.normalization else None

"""What every head supplies, and the arithmetic that several share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ...text.utterance import UNSEEN, LabelSet
from ..backend import Array

Example = TypeVar("Example")  # An utterance, or what a plugin's head labels.
Sums = Mapping[str, float]

# A logit that no softmax picks. Unlike minus infinity, it makes no NaN, and fp16 holds it.
IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Head(ABC, Generic[Example]):
    labels: LabelSet

    key: ClassVar[str]  # Of its targets, in a training batch.
    per_word: ClassVar[bool] = False  # Which of a back end's two outputs is its own.

    @property
    @abstractmethod
    def metric_names(self) -> list[str]: ...

    @abstractmethod
    def targets(self, gold: Sequence[Example]) -> Array: ...

    def for_batch(self, gold: Sequence[Example]) -> dict[str, Array]:
        """The arrays that the head's loss needs in a training batch, beside the model's inputs."""
        return {self.key: self.targets(gold)}

    @abstractmethod
    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        """Summed over the batch."""

    def predictions(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        """A differentiable tensor [rows, outcomes] of probabilities or scores, for comparisons."""
        return logits.float().softmax(dim=1).flatten(1)

    @abstractmethod
    def decode(self, logits: Array, examples: Sequence[Example]) -> list[Example]:
        """`examples`, with this head's likeliest labels."""

    @abstractmethod
    def count(
        self, gold: Sequence[Example], predicted: Sequence[Example]
    ) -> tuple[list[bool], Sums]:
        """Whether each utterance is right, for joint accuracy; and the counts for `metrics`."""

    @staticmethod
    @abstractmethod
    def metrics(sums: Sums) -> dict[str, float]:
        """The head's metrics that `sums` has counts for, in percent."""


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def cross_entropy(logits: Any, targets: Any) -> Any:
    chosen = logits.float().log_softmax(dim=-1).gather(-1, targets.clamp(min=0)[..., None])
    return -(chosen[..., 0] * (targets != UNSEEN)).sum()

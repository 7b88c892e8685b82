"""The hook by which an extension, or a user's plugin, adds a kind of label to `sentence_labeling`.

Intents, tags, classes and scores are built in. Another kind has three parts:

- a subclass of `Utterance` for its examples, which its file format gives to the `Collector`;
- a subclass of `LabelSet` for its models' outputs;
- a `LabelKind`, which supplies each step from preparing the data to validating a model.

Both subclasses set `kind_name` to the name that the third is registered under.
`import fairseq_wlm` loads this module, so it imports nothing that is slow.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

if TYPE_CHECKING:
    from .utterance import LabelSet, Utterance
    from .vocabulary import Vocabulary

_Example = TypeVar("_Example", bound="Utterance")
_Labels = TypeVar("_Labels", bound="LabelSet")


class LabelKind(ABC, Generic[_Example, _Labels]):
    """The steps that differ for a kind of label that is not built in."""

    example_name: ClassVar[str]
    """The noun for one example, in messages. It is also its key in a prepared folder's rows."""

    label_name: ClassVar[str]
    """The field that holds an example's label in a user's file, for messages."""

    model_description: ClassVar[str]
    """The words for a trained model in a message, after "PATH is"."""

    # Stored state.

    @abstractmethod
    def read_labels(self, state: Mapping[str, Any]) -> _Labels:
        """The labels whose `state()` this is. That has a key with the kind's registered name."""

    @abstractmethod
    def example_state(self, example: _Example) -> Any:
        """An example as plain values, for a prepared folder."""

    @abstractmethod
    def read_example(self, state: Any) -> _Example:
        """The example whose `example_state` this is."""

    # Reading and preparing data.

    @abstractmethod
    def labels_in(self, examples: Sequence[_Example]) -> set[str]:
        """Plural names for the labels that the examples have. It is empty if they have none."""

    def statistics(self, examples: Sequence[_Example]) -> dict[str, int]:
        """More counts for `wlm inspect`."""
        return {}

    @abstractmethod
    def hold_out(
        self, examples: Sequence[_Example], seed: int
    ) -> tuple[list[_Example], list[_Example]]:
        """A training and a validation split, for data that came without the second."""

    @abstractmethod
    def learn_labels(self, train: Sequence[_Example], vocabulary: Vocabulary) -> _Labels:
        """The labels of a model that is to be trained on `train`."""

    @abstractmethod
    def encode(self, example: _Example, vocabulary: Vocabulary) -> list[list[int]]:
        """The pieces to binarize, in groups whose lengths become the row's `piece_counts`."""

    # Training.

    @abstractmethod
    def heads(self, labels: _Labels) -> Sequence[Any]:
        """A model's instances of `runtime.heads.Head`, whose classes use `register_head`."""

    @abstractmethod
    def dataset(
        self,
        rows: Sequence[Any],
        labels: _Labels,
        vocabulary: Vocabulary,
        *,
        max_positions: int,
        seed: int,
    ) -> Any:
        """A `BatchDataset` of a prepared split's `LabelledRow`s."""

    def tune(
        self, model: Any, vocabulary: Vocabulary, read_valid: Callable[[], Sequence[_Example]]
    ) -> _Labels:
        """The model's labels, with any threshold chosen afresh. It runs before each validation."""
        return model.labels


_KINDS: dict[str, Callable[[], LabelKind[Any, Any]]] = {}


def register_label_kind(name: str, build: Callable[[], LabelKind[Any, Any]]) -> None:
    """Add a kind. `build` is its class, or a function that imports it when it is first needed."""
    _KINDS[name] = cache(build)


def label_kind(of: Utterance | LabelSet) -> LabelKind[Any, Any] | None:
    """The registered kind of an example or of a model's labels, or None for a built-in one."""
    return None if of.kind_name is None else _KINDS[of.kind_name]()


def stored_label_kind(state: Mapping[str, Any]) -> LabelKind[Any, Any] | None:
    """The registered kind that some stored labels name, or None if they name none."""
    return next((build() for name, build in _KINDS.items() if name in state), None)

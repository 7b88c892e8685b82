"""The interface between the runtime and a model, whether torch or ONNX runs it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]


class Scores(NamedTuple):
    """The outputs of a labeler's back end. Each is an array, or None if the model lacks it."""

    sentences: Any  # [batch, intents]
    words: Any  # [batch, words, tags]
    embeddings: Any = None  # [batch, width]
    stances: Any = None  # [batch, words, stances]


class Backend(Protocol):
    """A model's forward pass, from token ids to scores, on numpy arrays.

    A labeler's takes `tokens` and `word_positions`, and gives the first two or more of `Scores`. A
    corrector's takes `tokens`, `suggestions` and `writable`, and gives the position, operation,
    piece and confidence of each error that it finds.
    """

    max_positions: int

    def __call__(self, *inputs: Array) -> Sequence[Any]: ...

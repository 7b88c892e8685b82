"""The interface between the runtime and a model, whether torch or ONNX runs it."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]


class Backend(Protocol):
    """A model's forward pass, from token ids to scores, on numpy arrays.

    A labeler's takes `tokens` and `word_positions`, and gives the logits of each sentence and of
    each word; either may be None. It may also give each sentence's embedding. A corrector's takes
    `tokens`, `suggestions` and `writable`, and gives the position, operation, piece and confidence
    of each error that it finds.
    """

    max_positions: int

    def __call__(self, *inputs: Array) -> Sequence[Any]: ...

"""What the warper needs to know of a vocabulary."""

from collections.abc import Sequence
from typing import Protocol

from fairseq_wlm.text.warp import Ints, Mask


class Symbols(Protocol):
    """The ids of our `Vocabulary`, a fairseq `Dictionary` or a transformers tokenizer."""

    @property
    def pad(self) -> int: ...

    @property
    def mask(self) -> int: ...

    @property
    def ordinary_ids(self) -> Ints:
        """The ids that RAND and INSERT may draw."""

    @property
    def unwarped_ids(self) -> Sequence[int]:
        """The ids that are never warped within a row, such as the separator of a pair."""

    def word_beginnings(self) -> Mask:
        """For each id, whether it begins a word. It is asked for only to warp whole words."""

"""Move between a padded batch and its real tokens. Positions index the flattened batch."""

from functools import cached_property

from torch import Tensor

from fairseq_wlm.text.vocabulary import PAD


class Packing:
    def __init__(self, tokens: Tensor) -> None:
        self.batch, self.length = tokens.shape
        self.is_real = tokens != PAD

    @cached_property
    def _positions(self) -> Tensor:
        return self.is_real.flatten().nonzero()[:, 0]

    def pack(self, padded: Tensor) -> Tensor:
        """[batch * length, ...] to [tokens, ...]."""
        return padded.index_select(0, self._positions)

    def pad(self, packed: Tensor) -> Tensor:
        """[tokens, width] to [batch, length, width]."""
        padded = packed.new_zeros(self.batch * self.length, packed.shape[1])
        return padded.index_copy_(0, self._positions, packed).view(self.batch, self.length, -1)

    def rows(self, positions: Tensor) -> Tensor:
        """Where `positions` are in the packed states."""
        return self.is_real.flatten().cumsum(0)[positions] - 1


class NoPacking(Packing):
    """Computes the padding too, as an exported graph does."""

    def pack(self, padded: Tensor) -> Tensor:
        return padded

    def pad(self, packed: Tensor) -> Tensor:
        return packed.view(self.batch, self.length, -1)

    def rows(self, positions: Tensor) -> Tensor:
        return positions

"""Convert between a padded batch and its packed tokens. Positions index the flattened batch."""

from typing import NamedTuple

import torch
from torch import Tensor

from fairseq_wlm.text.vocabulary import PAD


def true_positions(mask: Tensor, known: Tensor | None = None) -> Tensor:
    """Flat indices where `mask` is true. Training passes them as `known`, to avoid a GPU sync."""
    return mask.flatten().nonzero()[:, 0] if known is None else known


class Packing(NamedTuple):
    is_real: Tensor  # [batch, length]
    positions: Tensor | None  # With None the padding is computed too, as in an exported graph.
    groups: Tensor | None = None  # [length]. If given, a position sees only its own group.

    @classmethod
    def of_tokens(cls, tokens: Tensor, known: Tensor | None = None) -> "Packing":
        is_real = tokens != PAD
        return cls(
            is_real, None if torch.compiler.is_exporting() else true_positions(is_real, known)
        )

    def visible(self) -> Tensor:
        """The attention mask: [batch, 1, 1 or length, length]."""
        is_real = self.is_real[:, None, None, :]
        return is_real if self.groups is None else is_real & (self.groups[:, None] == self.groups)

    def pack(self, padded: Tensor) -> Tensor:
        """[batch * length, ...] to [tokens, ...]."""
        return padded if self.positions is None else padded.index_select(0, self.positions)

    def pad(self, packed: Tensor) -> Tensor:
        """[tokens, width] to [batch, length, width]."""
        if self.positions is not None:
            padded = packed.new_zeros(self.is_real.numel(), packed.shape[1])
            packed = padded.index_copy_(0, self.positions, packed)
        return packed.view(*self.is_real.shape, -1)

    def rows(self, positions: Tensor) -> Tensor:
        """Where `positions` are in the packed states."""
        return self.is_real.flatten().cumsum(0)[positions] - 1

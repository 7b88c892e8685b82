"""A batch of warped (corrupted) text, with each token's operation and original position.

    input       <s>  i  saying  that  tablet    i  <mask>  apples  </s>
    operation           DROP          INSERT       MASK
    origin      0    1  3       4     none      5  6       7       8
    target              was           <insert>     like

DROP marks the token *after* the gap, so its target lies one place before its origin.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
ArrayOrTensor = TypeVar("ArrayOrTensor", bound=Any)

NO_ORIGIN = -1


class Operation(IntEnum):
    """The paper's five ways to warp a token, and NONE for a token that is not labelled."""

    NONE = 0
    MASK = 1
    KEEP = 2
    RAND = 3
    INSERT = 4
    DROP = 5


OPERATIONS = tuple(operation for operation in Operation if operation is not Operation.NONE)
# Plugins' operations have the other codes: first those that rewrite tokens, then those that insert.
FIRST_INSERTION_CODE, OPERATION_CODES = 32, 64


@dataclass(frozen=True)
class Warp:
    """A padded batch of warped sentences, a row each, from `<s>` to `</s>`."""

    original: Ints  # [batch, length before]
    tokens: Ints  # [batch, length after]
    operations: Ints  # [batch, length after]
    origins: Ints  # [batch, length after]: a column of `original`, or NO_ORIGIN
    lengths: Ints  # [batch]: of `tokens`, without padding

    def labelled(self) -> tuple[Mask, Ints, Ints]:
        """The mask of labelled positions, their operations, and their flat `original` indices."""
        mask = self.operations != Operation.NONE.value
        rows, columns = np.nonzero(mask)
        origins = rows * self.original.shape[1] + self.origins[rows, columns]
        return mask, self.operations[rows, columns], origins


def shift_labels(
    original: ArrayOrTensor, operations: ArrayOrTensor, origins: ArrayOrTensor, insert: int
) -> ArrayOrTensor:
    """The target of each label from `Warp.labelled`, on numpy arrays or torch tensors alike."""
    targets = original.reshape(-1)[origins - 1 * (operations == Operation.DROP.value)]
    is_inserted = (operations == Operation.INSERT.value) | (operations >= FIRST_INSERTION_CODE)
    # As arithmetic, since assigning through a mask would make the host wait for a GPU.
    return targets + (insert - targets) * is_inserted

"""Place and apply the operations that plugins add, where the paper's leave room for them."""

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import Ints, Mask
from fairseq_wlm.warping.operations import ExtraOperation
from fairseq_wlm.warping.row_random import RowRandom

_NEVER = np.iinfo(np.int64).max


def place_runs(free: Mask, width: int, counts: Ints, random: RowRandom) -> tuple[Ints, Ints]:
    """Choose `counts[row]` runs of `width` free tokens that do not overlap, or as many as fit.

    Return the row of each run, [runs], and its columns, [runs, width].
    """
    fits = free.copy()
    for offset in range(1, width):
        fits &= np.roll(free, -offset, axis=1)  # The first token is never free, so none wraps.
    # One draw, however many rounds the batch needs, so that a row's warp is its own.
    keys = np.where(fits, random.integers(free.shape[1]), _NEVER)
    columns = np.arange(free.shape[1])
    chosen = np.zeros(free.shape, bool)
    for placed in range(counts.max(initial=0)):
        (rows,) = np.nonzero((counts > placed) & (keys.min(axis=1) < _NEVER))
        starts = keys[rows].argmin(axis=1)
        chosen[rows, starts] = True
        overlaps = abs(columns - starts[:, None]) < width
        keys[rows] = np.where(overlaps, _NEVER, keys[rows])
    rows, starts = np.nonzero(chosen)
    return rows, starts[:, None] + np.arange(width)


def new_tokens(operation: ExtraOperation, tokens: Ints, draws: Ints, ordinary_ids: Ints) -> Ints:
    """The result of a plugin's `apply`, checked, since numpy would broadcast a wrong shape."""
    result = np.asarray(operation.apply(tokens, draws, ordinary_ids))
    if result.shape != tokens.shape or result.dtype.kind not in "iu":
        raise WlmError(
            f"{type(operation).__name__}.apply gave {result.dtype} of the shape {result.shape}. "
            f"Return ids in the shape of its tokens, {tokens.shape}."
        )
    return result

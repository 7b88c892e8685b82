"""Warp padded rows that come from outside: a fairseq dataset's, or a tokenizer's."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from fairseq_wlm.data.token_symbols import TokenSymbols
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.warp import NO_ORIGIN, Ints, Mask, Operation, Warp, shift_labels
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

_NONE, _DROP = Operation.NONE.value, Operation.DROP.value


def within(lengths: Ints, width: int) -> Mask:
    """The [rows, width] mask of the positions that are not padding."""
    return np.arange(width) < lengths[:, None]


def pad_flat(values: Any, lengths: Ints, padding: int) -> Ints:
    """Padded rows from their concatenated values. They have at least one column."""
    is_real = within(lengths, max(lengths.max(), 1))
    rows = np.full(is_real.shape, padding, np.int64)
    rows[is_real] = values
    return rows


def keys_with_text(indices: Ints, rows: Ints, pad: int) -> Ints:
    """Keys for `RowRandom` that differ between two texts at one index, whatever their padding."""
    checksums = (rows - pad) @ np.arange(1, rows.shape[1] + 1)
    return indices ^ (checksums << 32)


def warp_rows(
    warper: Warper, symbols: TokenSymbols, rows: Ints, lengths: Ints, random: RowRandom
) -> Warp:
    """A warp of rows that may lack a first or a last special symbol. None is added to them.

    The warper never touches a row's ends, so a missing symbol is lent to it and then taken back.
    The last token of a row with no `</s>` is never dropped, as nothing could hold its label.
    """
    every_row = np.arange(len(rows))
    ends = rows[every_row[:, None], np.maximum(lengths[:, None] - 1, 0) * [0, 1]]
    is_special = (ends[:, :, None] == np.array(symbols.unwarped_ids)).any(axis=2)
    lacks_start = ~is_special[:, 0] | (lengths == 0)
    lacks_end = ~is_special[:, 1] | (lengths + lacks_start < 2)
    if not (lacks_start | lacks_end).any():
        return warper(rows, lengths, random)

    framed_lengths = lengths + lacks_start + lacks_end
    is_own = within(lengths + lacks_start, framed_lengths.max())
    is_own[:, 0] = ~lacks_start
    framed = np.where(within(framed_lengths, is_own.shape[1]), symbols.boundary, symbols.pad)
    framed[is_own] = rows[within(lengths, rows.shape[1])]
    warp = warper(framed, framed_lengths, random)
    if type(warp) is not Warp:
        raise WlmError(
            f"a {type(warper).__name__} needs items that run from <s> to </s>. "
            "Add them with fairseq's PrependTokenDataset and AppendTokenDataset."
        )

    last = warp.lengths - 1
    undropped = lacks_end & (warp.operations[every_row, last] == _DROP)
    at = every_row[undropped], last[undropped]
    warp.tokens[at] = rows[undropped, lengths[undropped] - 1]
    warp.operations[at] = _NONE
    warp.origins[at] -= 1

    kept = within(warp.lengths - (lacks_end & ~undropped), warp.tokens.shape[1])
    kept[:, 0] = ~lacks_start
    unframed = Warp(
        original=rows,
        tokens=warp.tokens,
        operations=warp.operations,
        origins=np.maximum(warp.origins - lacks_start[:, None], NO_ORIGIN),
        lengths=warp.lengths,
    )
    return keep_positions(unframed, kept, symbols.pad)


def keep_positions(warp: Warp, kept: Mask, pad: int) -> Warp:
    """The warp with only the positions in `kept`, which must leave out the padding."""
    lengths = kept.sum(axis=1)
    return Warp(
        original=warp.original,
        tokens=pad_flat(warp.tokens[kept], lengths, pad),
        operations=pad_flat(warp.operations[kept], lengths, _NONE),
        origins=pad_flat(warp.origins[kept], lengths, NO_ORIGIN),
        lengths=lengths,
    )


def join_warps(warps: Sequence[Warp], order: Ints, pad: int) -> Warp:
    """The rows of several warps of one class, concatenated and then taken in `order`."""
    paddings = {"operations": _NONE, "origins": NO_ORIGIN}
    joined: dict[str, Any] = {}
    for name in (each.name for each in fields(warps[0])):
        parts = [getattr(warp, name) for warp in warps]
        if isinstance(parts[0], Warp):  # Another view of the same text, such as AMBERT's phrases.
            joined[name] = join_warps(parts, order, pad)
        elif parts[0].ndim == 1:
            joined[name] = np.concatenate(parts)[order]
        else:
            widths = np.concatenate([np.full(len(part), part.shape[1]) for part in parts])
            values = np.concatenate([part.ravel() for part in parts])
            joined[name] = pad_flat(values, widths, paddings.get(name, pad))[order]
    return type(warps[0])(**joined)


def padded_targets(
    original: Ints, labels: tuple[Mask, Ints, Ints], insert: int, padding: int
) -> Ints:
    """The target at each position that `Warp.labelled` gave as `labels`; `padding` elsewhere."""
    labelled, operations, origins = labels
    targets = np.full(labelled.shape, padding, np.int64)
    targets[labelled] = shift_labels(original, operations, origins, insert)
    return targets

"""Cut lines of text into blocks that a model can read. No token is left out."""

from typing import NamedTuple

import numpy as np
from fairseq.data.token_block_utils_fast import _get_slice_indices_fast

from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.text.warp import Ints

BREAK_MODES = ("none", "complete", "complete_doc", "eos")


class Blocks(NamedTuple):
    starts: Ints
    lengths: Ints


def cut_blocks(lines: TokenLines, longest: int, pack: bool) -> Blocks:
    """A block for each line, or with `pack` for all lines run together; split evenly if long."""
    lengths = lines.lengths.sum(keepdims=True) if pack else lines.lengths
    return _split_evenly(Blocks(starts=np.cumsum(lengths) - lengths, lengths=lengths), longest)


def break_stream(lines: TokenLines, longest: int, mode: str) -> Blocks:
    """The blocks of fairseq's `TokenBlockDataset`, whose positions count each line's `</s>`.

    It leaves a line that is longer than `longest` whole, and training then skips it.
    Here such a line is split evenly.
    """
    if not lines.lengths.any():  # fairseq cannot return an empty list of blocks.
        return Blocks(starts=np.zeros(0, np.int64), lengths=np.zeros(0, np.int64))
    starts, ends = _get_slice_indices_fast(lines.lengths + 1, mode, longest, document_sep_len=1).T
    return _split_evenly(Blocks(starts=starts, lengths=ends - starts), longest)


def _split_evenly(blocks: Blocks, longest: int) -> Blocks:
    parts = -(-blocks.lengths // longest)
    block = np.repeat(np.arange(len(parts)), parts)
    part = np.arange(len(block)) - (np.cumsum(parts) - parts)[block]
    size, longer = np.divmod(blocks.lengths[block], parts[block])
    return Blocks(
        starts=blocks.starts[block] + part * size + np.minimum(part, longer),
        lengths=size + (part < longer),
    )

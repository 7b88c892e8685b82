"""Cut lines of text into blocks that a model can read. No token is left out."""

from typing import NamedTuple

import numpy as np

from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.text.warp import Ints


class Blocks(NamedTuple):
    starts: Ints
    lengths: Ints


def cut_blocks(lines: TokenLines, longest: int, pack: bool) -> Blocks:
    """A block for each line, or with `pack` for all lines run together; split evenly if long."""
    lengths = lines.lengths.sum(keepdims=True) if pack else lines.lengths
    starts = np.cumsum(lengths) - lengths
    parts = -(-lengths // longest)
    line = np.repeat(np.arange(len(lengths)), parts)
    part = np.arange(len(line)) - (np.cumsum(parts) - parts)[line]
    size, longer = np.divmod(lengths[line], parts[line])
    return Blocks(starts[line] + part * size + np.minimum(part, longer), size + (part < longer))

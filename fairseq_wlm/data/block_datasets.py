"""Datasets of blocks of `TokenLines`, which are read a batch at a time."""

import numpy as np
import torch
from fairseq.data import FairseqDataset

from fairseq_wlm.data.blocks import Blocks
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.text.warp import Ints


class BlockDataset(FairseqDataset):
    """Blocks of text, each as `<s> text </s>`. `blocks` come from `cut_blocks`."""

    added_symbols = 2  # The positions of an item that are never text.

    def __init__(self, lines: TokenLines, blocks: Blocks) -> None:
        self.lines = lines
        self.blocks = blocks

    def rows(self, indices: Ints) -> tuple[Ints, Ints]:
        """The items at `indices`, padded, and their lengths."""
        lengths = self.blocks.lengths[indices]
        return self._read(self.blocks.starts[indices], lengths), lengths + self.added_symbols

    def _read(self, starts: Ints, lengths: Ints) -> Ints:
        return self.lines.sentences(starts, lengths)

    @property
    def sizes(self) -> Ints:
        return self.blocks.lengths + self.added_symbols

    def __getitem__(self, index: int) -> torch.Tensor:
        return torch.from_numpy(self.rows(np.array([index]))[0][0])

    def __len__(self) -> int:
        return len(self.blocks.lengths)

    def size(self, index: int) -> int:
        return int(self.blocks.lengths[index]) + self.added_symbols

    def num_tokens(self, index: int) -> int:
        return self.size(index)


class StreamBlockDataset(BlockDataset):
    """Blocks as in `masked_lm`: `<s>`, then lines with their `</s>`. See `break_stream`."""

    added_symbols = 1

    def _read(self, starts: Ints, lengths: Ints) -> Ints:
        return self.lines.stream_spans(starts, lengths)

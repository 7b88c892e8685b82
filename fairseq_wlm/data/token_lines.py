"""Lines of token ids in one flat array, so that a batch is gathered in one step."""

import itertools
import struct
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from fairseq.data.indexed_dataset import MMapIndexedDataset
from numpy.typing import NDArray

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD, UNK
from fairseq_wlm.text.warp import Ints


class TokenLines:
    """Lines in fairseq's layout, each followed by `</s>`. Positions do not count the `</s>`."""

    def __init__(self, lengths: Ints, stored: NDArray[Any]) -> None:
        self.lengths = lengths
        self.ends = np.cumsum(lengths)
        self._stored = stored

    @classmethod
    def of_lists(cls, lines: Sequence[Sequence[int]]) -> "TokenLines":
        ended = itertools.chain.from_iterable((*line, EOS) for line in lines)
        return cls(np.array([len(line) for line in lines], np.int64), np.fromiter(ended, np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    def rows(self, indices: Ints) -> list[list[int]]:
        """Whole lines, without `<s>` and `</s>`."""
        return self.spans(self.ends[indices] - self.lengths[indices], self.lengths[indices])

    def spans(self, starts: Ints, lengths: Ints) -> list[list[int]]:
        padded = self.sentences(starts, lengths).tolist() if len(starts) else []
        return [row[1 : length + 1] for row, length in zip(padded, lengths, strict=True)]

    def sentences(self, starts: Ints, lengths: Ints) -> Ints:
        """Padded rows of `<s>`, the text from each of `starts`, and `</s>`."""
        columns = np.arange(lengths.max() + 2)
        is_text = (columns > 0) & (columns <= lengths[:, None])
        text = self._stored[self._stored_positions(starts, lengths)]

        rows = np.full(is_text.shape, PAD, np.int64)
        # fairseq-preprocess gives a literal "<s>", "<pad>" or "</s>" in the text the symbol's id.
        rows[is_text] = np.maximum(text, UNK)
        rows[:, 0] = BOS
        rows[np.arange(len(rows)), lengths + 1] = EOS
        return rows

    def _stored_positions(self, starts: Ints, lengths: Ints) -> Ints:
        """The stored position of each token of the spans: its own, plus the `</s>` before it."""
        firsts = self.ends.searchsorted(starts, "right")
        crossed = np.maximum(self.ends.searchsorted(starts + lengths - 1, "right") - firsts, 0)
        # A span is one run of the stored tokens, less the `</s>` of each line end that it crosses.
        positions = _runs(starts + firsts, lengths + crossed)
        if not crossed.any():
            return positions
        lines = _runs(firsts, crossed)
        shifts = (lengths + crossed).cumsum() - (lengths + crossed) - (starts + firsts)
        is_text = np.ones(len(positions), bool)
        is_text[self.ends[lines] + lines + shifts.repeat(crossed)] = False
        return positions[is_text]

    def stream_spans(self, starts: Ints, lengths: Ints) -> Ints:
        """Padded rows of `<s>` and the stored tokens. Here, positions count each line's `</s>`."""
        columns = np.arange(lengths.max() + 1)
        is_stored = (columns > 0) & (columns <= lengths[:, None])
        positions = _runs(starts, lengths)
        tokens = self._stored[positions]
        # As in `sentences`, a symbol within a line is text.
        symbols = np.flatnonzero(tokens < UNK)
        lines = np.searchsorted(self._stream_ends, positions[symbols])
        tokens[symbols] = np.where(self._stream_ends[lines] == positions[symbols], EOS, UNK)

        rows = np.full(is_stored.shape, PAD, np.int64)
        rows[is_stored] = tokens
        rows[:, 0] = BOS
        return rows

    @cached_property
    def _stream_ends(self) -> Ints:
        """The stored position of each line's `</s>`."""
        return self.ends + np.arange(len(self))


def _runs(starts: Ints, lengths: Ints) -> Ints:
    """Consecutive numbers from each start, joined: 5, 6, 9 for the starts 5, 9 and lengths 2, 1."""
    ends = lengths.cumsum()
    return (starts - ends + lengths).repeat(lengths) + np.arange(ends[-1])


class BinarizedLines(TokenLines):
    """The output of `fairseq-preprocess`, mapped into memory."""

    def __init__(self, index_file: Path) -> None:
        self._data_file = index_file.with_suffix(".bin")
        try:
            index = MMapIndexedDataset.Index(str(index_file))
        except (AssertionError, KeyError, ValueError, struct.error) as error:
            raise WlmError(
                f"{index_file} is damaged, or not in fairseq's default (mmap) format. "
                "Prepare the data again, without --dataset-impl."
            ) from error
        self._dtype = np.dtype(index.dtype)
        self.lengths = index.sizes.astype(np.int64) - 1
        self.ends = np.cumsum(self.lengths)

        expected = (int(self.lengths.sum()) + len(self.lengths)) * self._dtype.itemsize
        found = self._data_file.stat().st_size if self._data_file.exists() else 0
        if found != expected:
            raise WlmError(
                f"{self._data_file} has {found:,} bytes, but its index describes {expected:,}. "
                "Copy or prepare the data again."
            )

    @cached_property
    def _stored(self) -> NDArray[Any]:  # type: ignore[override]
        return np.asarray(np.memmap(self._data_file, self._dtype, mode="r"))

    def __getstate__(self) -> dict[str, Any]:
        """A spawned loader worker maps the file again, rather than receive a copy."""
        return {name: value for name, value in vars(self).items() if name != "_stored"}

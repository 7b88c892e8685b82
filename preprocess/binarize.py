"""A writer of fairseq's `mmap` data sets, byte for byte as `fairseq-preprocess` writes them.

It takes ids directly and needs no torch. fairseq's own builder takes a tensor for each line, and
holds the whole index in memory.
"""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairseq_wlm.runtime.cores import chunks
from fairseq_wlm.text.vocabulary import EOS, UNK, Vocabulary

# An index has this header, then each line's length, then each line's offset in the .bin file.
_HEADER = struct.Struct("<9sQBQ")  # Magic, version, the code of the ids' type, number of lines.
_MAGIC, _VERSION = b"MMIDIDX\0\0", 1
_LENGTH, _OFFSET = np.dtype(np.int32), np.dtype(np.int64)
_TYPE_CODES = {"uint16": 8, "uint32": 9}
_FIRST_WIDE_DICTIONARY = 65_500  # As in fairseq's `best_fitting_int_dtype`.
_LINES_AT_ONCE = 4096


@dataclass
class SplitSize:
    """The counts that a manifest records for a split. `pieces` leaves out each line's `</s>`."""

    lines: int = 0
    pieces: int = 0
    unknown: int = 0

    def __add__(self, other: "SplitSize") -> "SplitSize":
        return SplitSize(
            lines=self.lines + other.lines,
            pieces=self.pieces + other.pieces,
            unknown=self.unknown + other.unknown,
        )


def id_type(vocabulary: Vocabulary) -> np.dtype:
    """The integer type in which fairseq stores this vocabulary's ids."""
    return np.dtype(np.uint16 if len(vocabulary.spellings) < _FIRST_WIDE_DICTIONARY else np.uint32)


def split_files(folder: Path, split: str) -> tuple[Path, Path]:
    """The `.bin` and `.idx` files of a split."""
    return folder / f"{split}.bin", folder / f"{split}.idx"


def write_split(
    folder: Path, split: str, lines: Iterable[Sequence[int]], vocabulary: Vocabulary
) -> SplitSize:
    """Binarize lines of ids, adding `</s>` to each."""
    dtype = id_type(vocabulary)
    packed = (np.array(ids, dtype).tobytes() for ids in lines)
    return write_packed_split(folder, split, packed, dtype)


def write_packed_split(
    folder: Path, split: str, lines: Iterable[bytes], dtype: np.dtype
) -> SplitSize:
    """Binarize lines whose ids are already packed as `dtype`, in constant memory."""
    data_path, index_path = split_files(folder, split)
    end_of_line = np.array(EOS, dtype).tobytes()
    size = SplitSize()
    with data_path.open("wb") as data, index_path.open("wb") as index:
        index.seek(_HEADER.size)
        for batch in chunks(lines, lambda line: len(line) + dtype.itemsize, 1 << 20):
            packed = end_of_line.join(batch) + end_of_line
            data.write(packed)
            lengths = np.fromiter(map(len, batch), _LENGTH) // dtype.itemsize + 1
            index.write(lengths.tobytes())
            ids = np.frombuffer(packed, dtype)
            unknown = int(np.count_nonzero(ids == UNK))
            size += SplitSize(lines=len(batch), pieces=len(ids) - len(batch), unknown=unknown)
        index.seek(0)
        index.write(_HEADER.pack(_MAGIC, _VERSION, _TYPE_CODES[dtype.name], size.lines))
    _append_offsets(index_path, size.lines, dtype)
    return size


def _append_offsets(index_path: Path, lines: int, dtype: np.dtype) -> None:
    """Finish an index, from the lengths that it already holds."""
    with index_path.open("rb") as source, index_path.open("ab") as index:
        source.seek(_HEADER.size)
        start = 0
        for first in range(0, lines, _LINES_AT_ONCE):
            count = min(_LINES_AT_ONCE, lines - first)
            lengths = np.frombuffer(source.read(count * _LENGTH.itemsize), _LENGTH)
            sizes = lengths.astype(_OFFSET) * dtype.itemsize
            ends = start + np.cumsum(sizes)
            index.write((ends - sizes).tobytes())
            start = int(ends[-1])

"""Inverted indexes in numpy arrays, since a dictionary of lists takes seconds to fill."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Places = NDArray[np.intp]

# Odd multipliers, which spread three code points over 64 bits.
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_HALF = np.uint64(32)


class Postings:
    """From 32-bit codes to the places that have them, in order. A repeated pair counts once."""

    def __init__(self, codes: Codes, places: Places) -> None:
        pairs = np.sort(codes.astype(np.uint64) << _HALF | places.astype(np.uint64))
        pairs = pairs[np.diff(pairs, prepend=~pairs[:1]) != 0]
        self._codes = (pairs >> _HALF).astype(np.uint32)
        self.places = pairs.astype(np.uint32)

    def find(self, codes: Codes) -> list[Codes]:
        """The places of each code."""
        starts = self._codes.searchsorted(codes, "left").tolist()
        ends = self._codes.searchsorted(codes, "right").tolist()
        return [self.places[start:end] for start, end in zip(starts, ends, strict=True)]


def trigram_codes(texts: Sequence[str]) -> tuple[Codes, Places]:
    """A hash of each character trigram of the padded texts, and the place of its text."""
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    padded = f" {'  '.join(texts)} ".encode("utf-32-le", "surrogatepass")
    points = np.frombuffer(padded, np.uint32).astype(np.uint64)
    mixed = points[:-2] * _MIXERS[0] + points[1:-1] * _MIXERS[1] + points[2:] * _MIXERS[2]
    # A text has a trigram for each character, and the next two reach into the following text.
    places = np.arange(len(texts)).repeat(lengths)
    return (mixed[np.arange(len(places)) + 2 * places] >> _HALF).astype(np.uint32), places


def word_codes(words: Sequence[str]) -> Codes:
    """A hash of each word. It differs between processes, and two words may share one."""
    return np.fromiter(map(hash, words), np.int64, len(words)).astype(np.uint32)

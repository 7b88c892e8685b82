"""Apply one warp to both of AMBERT's streams, so that neither leaks the other's targets."""

from dataclasses import dataclass

import numpy as np

from fairseq_wlm.extensions.ambert.phrases import Segmenter
from fairseq_wlm.text.vocabulary import PAD, Vocabulary
from fairseq_wlm.text.warp import NO_ORIGIN, Ints, Warp
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import DROP, INSERT, MASK, NONE, RAND, Warper, other_than


@dataclass(frozen=True)
class GrainedWarp(Warp):
    """A warp of the pieces, with the same warp of the coarse tokens."""

    coarse: Warp


class GrainedWarper(Warper):
    """A warper of whole phrases. It samples on coarse tokens, so the rates count those.

    Each stream has its own random tokens. A phrase is dropped whole, and its target in the fine
    stream is its last piece.
    """

    def __init__(self, vocabulary: Vocabulary, rates: WarpRates) -> None:
        super().__init__(vocabulary, rates)
        self._segment, self._pieces = Segmenter(vocabulary), vocabulary.ordinary_ids
        phrases = len(vocabulary) + np.arange(len(vocabulary.phrases))
        self._replacements = self._insertions = np.concatenate([self._pieces, phrases])

    def __call__(self, original: Ints, lengths: Ints, random: RowRandom) -> GrainedWarp:
        grains = self._segment(original)
        coarse = super().__call__(grains.tokens, (grains.tokens != PAD).sum(axis=1), random)
        ends = np.roll(grains.starts, -1, axis=1)
        sizes = np.where(ends > 0, ends - grains.starts, 1)

        # Each coarse token of the warp becomes its pieces.
        rows, columns = np.nonzero(coarse.tokens != PAD)
        origins, operations = coarse.origins[rows, columns], coarse.operations[rows, columns]
        counts = np.where(origins == NO_ORIGIN, 1, sizes[rows, origins])
        origins = np.where(origins == NO_ORIGIN, NO_ORIGIN, grains.starts[rows, origins])
        rows, origins, operations = (
            np.repeat(each, counts) for each in (rows, origins, operations)
        )
        within, fine_lengths = _count_within(counts), np.bincount(rows)
        origins, at = origins + within, (rows, _count_within(fine_lengths))
        operations[(operations == DROP) & (within > 0)] = NONE

        tokens = np.where(operations == MASK, self._mask, original[rows, origins])
        drawn = other_than(tokens, self._pieces, random.integers_at(*at))
        tokens = np.where((operations == RAND) | (operations == INSERT), drawn, tokens)
        shape = len(original), fine_lengths.max()
        fine = [np.full(shape, padding, np.int64) for padding in (PAD, NONE, NO_ORIGIN)]
        for padded, values in zip(fine, (tokens, operations, origins), strict=True):
            padded[at] = values
        return GrainedWarp(
            original=original,
            tokens=fine[0],
            operations=fine[1],
            origins=fine[2],
            lengths=fine_lengths,
            coarse=coarse,
        )

    def other_views(self, warp: Warp) -> dict[str, Warp]:
        assert isinstance(warp, GrainedWarp)
        return {"coarse": warp.coarse}


def _count_within(lengths: Ints) -> Ints:
    """0, 1, 0, 1, 2 for the lengths 2 and 3."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)

"""Warps for pre-training in which a simulated recogniser replaces, inserts and drops."""

import itertools
import random

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.text.alignment import Alignment, align, warp_of_alignments
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import Ints, Operation, Warp
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper


class MisheardWarper(Warper):
    """Applies the recogniser's errors first, then `rates` to the pieces that it left unchanged."""

    def __init__(
        self, vocabulary: Vocabulary, rates: WarpRates, recogniser: SimulatedRecogniser
    ) -> None:
        if rates.insert_share or rates.drop_share:
            raise WlmError(
                "with noise, the simulated recogniser inserts and drops. Set insert_share and "
                "drop_share to 0, as warp=asr does."
            )
        super().__init__(vocabulary, rates)
        self._vocabulary = vocabulary
        self._recogniser = recogniser
        # Without a tokenizer, each symbol is a word.
        self._word_starts = (
            vocabulary.word_beginnings() if vocabulary.tokenizer else np.ones(len(vocabulary), bool)
        )

    def most_insertions(self, length: Ints) -> Ints:
        return length // 8 + 2

    def __call__(self, original: Ints, lengths: Ints, random: RowRandom) -> Warp:
        rows = zip(original.tolist(), lengths, random.generators(), strict=True)
        alignments = [self._mishear(row[1 : length - 1], rng) for row, length, rng in rows]
        errors = warp_of_alignments(original, alignments)
        masks = super().__call__(errors.tokens, errors.lengths, random)
        is_error = errors.operations != Operation.NONE.value
        tokens = np.where(is_error, errors.tokens, masks.tokens)
        operations = np.where(is_error, errors.operations, masks.operations)
        return Warp(original, tokens, operations, errors.origins, errors.lengths)

    def _mishear(self, pieces: list[int], rng: random.Random) -> Alignment[int]:
        starts = [0, *(np.flatnonzero(self._word_starts[pieces[1:]]) + 1), len(pieces)]
        groups = [pieces[start:end] for start, end in itertools.pairwise(starts)]
        said = [self._vocabulary.decode(group) or "?" for group in groups]
        as_they_were = dict(zip(said, groups, strict=True))
        heard = [
            piece
            for word in self._recogniser.hear(said, rng)
            for piece in as_they_were.get(word) or self._vocabulary.encode_word(word, "later")
        ]
        has_room = len(heard) <= len(pieces) + self.most_insertions(np.array(len(pieces)))
        return align(pieces, heard if has_room else pieces)

"""Labelled utterances whose slots take other listed values, so that all of those are learned."""

import random
import sys
from collections.abc import Mapping, Sequence

import numpy as np

from fairseq_wlm.data.labelled_dataset import Example, LabelledDataset
from fairseq_wlm.runtime.windows import windows
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import Ints
from fairseq_wlm.text.words import WordSplitter, at_spaces
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.variations import with_other_values

SWAPPED_SHARE = 0.5
_MORE_PIECES = 16  # The room that a batch keeps for an utterance's longer values.


class ListedValuesDataset(LabelledDataset):
    """Labelled utterances in which, each epoch, half of the listed slots get a random value."""

    def __init__(
        self,
        given: LabelledDataset,
        lists: Mapping[str, Sequence[str]],
        vocabulary: Vocabulary,
        normalization: Normalization,
        max_positions: int,
        splitter: WordSplitter = at_spaces,
    ) -> None:
        super().__init__(given.lines, given.rows, given.labels, given.seed, max_positions)
        self.sizes = np.maximum(self.sizes, np.minimum(self.sizes + _MORE_PIECES, max_positions))
        self._lists = lists
        self._splitter = splitter
        self._vocabulary = vocabulary
        self._normalization = normalization

    def examples(self, indices: Ints) -> list[Example]:
        examples = super().examples(indices)
        # Another seed than the noise has, so that the two are independent.
        generators = RowRandom(self.seed + 1, self.epoch, indices).generators()
        for place, (room, rng) in enumerate(zip(self.sizes[indices], generators, strict=True)):
            swapped = self._swapped(examples[place][0], rng)
            window = next(windows(self._vocabulary.encode_words(swapped.words), sys.maxsize))
            if len(window.tokens) <= room:
                examples[place] = swapped, window
        return examples

    def _swapped(self, utterance: Utterance, rng: random.Random) -> Utterance:
        def value_for(slot: str) -> Sequence[str]:
            if slot not in self._lists or rng.random() >= SWAPPED_SHARE:
                return ()
            return self._normalization.apply(self._splitter(rng.choice(self._lists[slot]))).tokens

        return with_other_values(utterance, value_for)

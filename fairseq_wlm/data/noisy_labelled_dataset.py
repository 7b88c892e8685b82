"""Labelled utterances, each beside what a simulated recogniser makes of it."""

import sys
from collections.abc import Sequence

import numpy as np

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset
from fairseq_wlm.data.labelled_dataset import Example
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.windows import windows
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import Ints
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.variations import as_heard


class NoisyLabelledDataset(BatchDataset):
    """Utterances with noisy copies, which are new every epoch and follow them in a batch."""

    def __init__(
        self,
        clean: BatchDataset,
        recogniser: SimulatedRecogniser,
        vocabulary: Vocabulary,
        normalization: Normalization,
        max_positions: int,
    ) -> None:
        super().__init__(clean.sizes, clean.seed)
        self._clean = clean
        self._recogniser = recogniser
        self._vocabulary = vocabulary
        self._normalization = normalization
        self._room = np.minimum(clean.sizes * 3 // 2 + 10, max_positions)

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        self._clean.set_epoch(epoch)

    def num_tokens_vec(self, indices: Ints) -> Ints:
        return 2 * self._room[indices]

    @property
    def batch_format(self) -> object:
        return self._clean.batch_format

    def examples(self, indices: Ints) -> list[tuple[Example, Example]]:
        """Each utterance, with its noisy copy."""
        clean, noisy = self._clean.examples(indices), []
        generators = RowRandom(self.seed, self.epoch, indices).generators()
        for (said, _), room, rng in zip(clean, self._room[indices], generators, strict=True):
            heard = self._normalization.apply(self._recogniser.hear(said.words, rng)).tokens
            pieces = self._vocabulary.encode_words(heard)
            if sum(map(len, pieces)) + 2 > room:
                heard, pieces = said.words, self._vocabulary.encode_words(said.words)
            copy = as_heard(said, heard, self._recogniser)
            noisy.append((copy, next(windows(pieces, sys.maxsize))))
        return list(zip(clean, noisy, strict=True))

    def collate(self, indices: Ints, examples: Sequence[tuple[Example, Example]]) -> Batch:
        clean, noisy = zip(*examples, strict=True)
        return self._clean.collate(indices, clean + noisy)

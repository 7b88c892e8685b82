"""Labelled utterances that vary from epoch to epoch, with background sentences among them."""

import random
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from fairseq_wlm.data.background import BackgroundSentence
from fairseq_wlm.data.batch_dataset import Batch, BatchDataset
from fairseq_wlm.data.labelled_dataset import Example, LabelledDataset
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.windows import windows
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.warp import Ints
from fairseq_wlm.text.words import Words
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.variations import as_heard, shortened, with_other_values

_MORE_PIECES = 16  # The room that a batch keeps for longer values and inserted words.


@dataclass(frozen=True)
class Shares:
    """How much of each kind of variation an epoch has."""

    swapped: float = 0  # Of the slots, which take their value from another example of the intent.
    short: float = 0  # Of the examples.
    noisy: float = 0  # Of the examples.
    background: float = 0  # Background sentences, for each example.


class VariedDataset(BatchDataset):
    """The `clean` utterances, each varied anew in every epoch, and then background sentences.

    A batch says which of its rows are background sentences, and which sentences those are.
    """

    def __init__(
        self,
        clean: LabelledDataset,
        shares: Shares,
        state: TaskState,
        recogniser: SimulatedRecogniser | None,
        background: Sequence[BackgroundSentence],
        max_positions: int,
    ) -> None:
        self._clean = clean
        self._shares = shares
        self._vocabulary = state.vocabulary
        self._normalization = state.normalization
        self._recogniser = recogniser
        self._values = _values_by_intent([row.utterance for row in clean.rows])
        encoded = map(self._example, background)
        self._background = [each for each in encoded if len(each[1].tokens) <= max_positions]
        count = round(shares.background * len(clean)) if self._background else 0
        longest = max((len(window.tokens) for _, window in self._background), default=0)
        room = np.maximum(clean.sizes, np.minimum(clean.sizes + _MORE_PIECES, max_positions))
        super().__init__(np.concatenate([room, np.full(count, longest)]), clean.seed)

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        self._clean.set_epoch(epoch)

    @property
    def batch_format(self) -> object:
        return self._clean.batch_format

    def examples(self, indices: Ints) -> list[Example]:
        clean = iter(self._clean.examples(indices[indices < len(self._clean)]))
        # The datasets beneath and above this one draw from the seeds before it.
        generators = RowRandom(self.seed + 2, self.epoch, indices).generators()
        examples = []
        for index, rng in zip(indices, generators, strict=True):
            if index >= len(self._clean):
                examples.append(rng.choice(self._background))
                continue
            given = next(clean)
            utterance, window = varied = self._example(self._varied(given[0], rng))
            fits = utterance.words and len(window.tokens) <= self.sizes[index]
            examples.append(varied if fits else given)
        return examples

    def collate(self, indices: Ints, examples: Sequence[Example]) -> Batch:
        numbers = {
            row: each.number
            for row, (each, _) in enumerate(examples)
            if isinstance(each, BackgroundSentence)
        }
        return self._clean.collate(indices, examples) | {
            "background_rows": torch.tensor([*numbers], dtype=torch.int64),
            "background_numbers": torch.tensor([*numbers.values()], dtype=torch.int64),
        }

    def _varied(self, given: Utterance, rng: random.Random) -> Utterance:
        def value_for(slot: str) -> Words:
            values = self._values.get((given.intent, slot))
            return rng.choice(values) if values and rng.random() < self._shares.swapped else ()

        varied = with_other_values(given, value_for)
        if rng.random() < self._shares.short:
            varied = shortened(varied, rng)
        if self._recogniser and rng.random() < self._shares.noisy:
            heard = self._normalization.apply(self._recogniser.hear(varied.words, rng)).tokens
            varied = as_heard(varied, heard, self._recogniser)
        return varied

    def _example(self, utterance: Utterance) -> Example:
        return utterance, next(windows(self._vocabulary.encode_words(utterance.words), sys.maxsize))


def _values_by_intent(examples: Sequence[Utterance]) -> dict[tuple[str | None, str], list[Words]]:
    """The distinct values of each intent's slots. Another intent's might change the meaning."""
    values: dict[tuple[str | None, str], dict[Words, None]] = defaultdict(dict)
    for each in examples:
        for name, start, end in spans(each.tags or ()):
            values[each.intent, name][each.words[start:end]] = None
    return {key: list(found) for key, found in values.items()}

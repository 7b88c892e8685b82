"""Labelled utterances that vary from epoch to epoch, with background sentences among them."""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from fairseq_wlm.data.background import BackgroundSentence
from fairseq_wlm.data.batch_dataset import Batch, BatchDataset
from fairseq_wlm.data.labelled_dataset import Example, LabelledDataset, pad_rows
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.windows import windows
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.stances import SpokenUtterance
from fairseq_wlm.text.utterance import UNSEEN, Utterance
from fairseq_wlm.text.warp import Ints
from fairseq_wlm.text.words import Words
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.speaker.speaker import SimulatedSpeaker
from fairseq_wlm.warping.variations import (
    as_heard,
    shortened,
    values_by_intent,
    with_other_values,
    with_random_words,
)

_MORE_PIECES = 16  # The room that a batch keeps for longer values and inserted words.
_MORE_WHEN_SPOKEN = 32  # And for a second request.


@dataclass(frozen=True)
class Shares:
    """How much of each kind of variation an epoch has."""

    swapped: float = 0  # Of the slots, which take their value from another example of the intent.
    short: float = 0  # Of the examples.
    noisy: float = 0  # Of the examples.
    spoken: float = 0  # Of the examples, which the simulated speaker says.
    background: float = 0  # Background sentences, for each example.
    unlabelled: float = 0  # Of all sentences, which get random words, for a teacher to label.


class VariedDataset(BatchDataset):
    """The `clean` utterances, each varied anew in every epoch, and then background sentences.

    A batch says which of its rows are background sentences, and which sentences those are. With
    a `speaker`, it has each word's stance too.
    """

    def __init__(
        self,
        clean: LabelledDataset,
        shares: Shares,
        state: TaskState,
        recogniser: SimulatedRecogniser | None,
        background: Sequence[BackgroundSentence],
        max_positions: int,
        speaker: SimulatedSpeaker | None = None,
    ) -> None:
        self._clean = clean
        self._shares = shares
        self._vocabulary = state.vocabulary
        self._normalization = state.normalization
        self._recogniser = recogniser
        self._speaker = speaker
        self._values = values_by_intent([row.utterance for row in clean.rows])
        encoded = map(self._example, background)
        self._background = [each for each in encoded if len(each[1].tokens) <= max_positions]
        count = round(shares.background * len(clean)) if self._background else 0
        longest = max((len(window.tokens) for _, window in self._background), default=0)
        more = _MORE_WHEN_SPOKEN if speaker else _MORE_PIECES
        room = np.maximum(clean.sizes, np.minimum(clean.sizes + more, max_positions))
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
            is_background = index >= len(self._clean)
            given = rng.choice(self._background) if is_background else next(clean)
            utterance = given[0] if is_background else self._varied(given[0], rng)
            if self._shares.unlabelled and rng.random() < self._shares.unlabelled:
                utterance = with_random_words(utterance, self._word_pools, rng)
            _, window = varied = given if utterance is given[0] else self._example(utterance)
            fits = utterance.words and len(window.tokens) <= self.sizes[index]
            examples.append(varied if fits else given)
        return examples

    def collate(self, indices: Ints, examples: Sequence[Example]) -> Batch:
        numbers = {
            row: each.number
            for row, (each, _) in enumerate(examples)
            if isinstance(each, BackgroundSentence)
        }
        batch = self._clean.collate(indices, examples)
        if self._speaker:
            stances = [
                each.stances if isinstance(each, SpokenUtterance) else [UNSEEN] * len(each.words)
                for each, _ in examples
            ]
            batch["stances"] = pad_rows(stances, UNSEEN)
        return batch | {
            "background_rows": torch.tensor([*numbers], dtype=torch.int64),
            "background_numbers": torch.tensor([*numbers.values()], dtype=torch.int64),
        }

    @cached_property
    def _word_pools(self) -> list[Sequence[str]]:
        """The examples' words, and the vocabulary's. A script without case has only the first."""
        own = [word for row in self._clean.rows for word in row.utterance.words]
        return [each for each in (own, self._vocabulary.whole_words()) if each]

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
        # The speaker comes last, since a misheard cue would leave its stance with no cause.
        return self._spoken(varied, rng) if self._speaker and varied.words else varied

    def _spoken(self, given: Utterance, rng: random.Random) -> Utterance:
        assert self._speaker is not None
        is_name = given.tags is None and bool(self._clean.labels.tags)
        if is_name or means_out_of_scope(given.intent):
            return given
        if rng.random() < self._shares.spoken:
            return self._speaker.say(given, rng)
        return SpokenUtterance.as_meant(given)

    def _example(self, utterance: Utterance) -> Example:
        return utterance, next(windows(self._vocabulary.encode_words(utterance.words), sys.maxsize))

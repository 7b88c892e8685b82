"""A recogniser's hypothesis on its way through a labeler: its words, weight and scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...text.normalization import Normalization
from ...text.words import CHARACTER, Word, WordSplitter
from ..correction.edits import Edit, apply_edits
from ..tagger import Tagged
from ..values.compounds import CompoundSplitter
from ..values.resolver import Phrase
from ..values.sounds import Key, keys_of_tokens, word_keys


class Priors:
    """What a hypothesis is worth before it is read, in nats. Chosen on development data."""

    score = 3.0  # For each unit of the recogniser's score.
    rank = 0.5  # For the log of its rank, where there are no scores.
    uncorrected = 1.0  # Against a hypothesis that the corrector would change.


@dataclass(eq=False)
class Hypothesis:
    rank: int
    text: str  # As it was heard.
    words: Sequence[Word]  # After any correction, with their offsets in `text`.
    weight: float  # A log-probability, up to a constant.
    spelling: Normalization  # For the keys of its words.
    whole: "Hypothesis | None" = None  # What this one is, with some words cut apart.
    tagged: Tagged = field(init=False)
    read_by: Normalization | None = field(init=False, default=None)  # When it was tagged.
    is_unknown: Sequence[bool] = field(init=False)  # For each word: training never had it.
    _phrases: dict[tuple[int, int], Phrase] = field(init=False, default_factory=dict)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    @cached_property
    def keys(self) -> list[Key]:
        if self.read_by is self.spelling:  # Normalizing numbers is slow, and was done already.
            return keys_of_tokens(self.tagged.tokens, self.spelling)
        return word_keys(self.texts, self.spelling)

    @cached_property
    def stray_symbols(self) -> list[int]:
        """The length of each unknown word's code, and 0 for the others."""
        pairs = zip(self.keys, self.is_unknown, strict=True)
        return [len(key.code) if is_unknown else 0 for key, is_unknown in pairs]

    @cached_property
    def longest_span(self) -> int:
        """In words or characters. A longer span is tried only if its tags are sure."""
        return 30 if CHARACTER.search(self.text) else 12

    def phrase(self, start: int, end: int) -> Phrase:
        if (start, end) not in self._phrases:  # Several slots try the same words.
            key = Key.of_parts(self.keys[start:end])
            self._phrases[start, end] = Phrase(self.texts[start:end], key)
        return self._phrases[start, end]


def prior_weights(count: int, scores: Sequence[float] | None) -> list[float]:
    """Scores from 0 to 1 are taken for probabilities, and any others for their logs."""
    if scores is None:
        return [-Priors.rank * math.log(rank) for rank in range(1, count + 1)]
    if 0 <= min(scores) < max(scores) <= 1:
        scores = [math.log(max(score, 1e-9)) for score in scores]
    return [Priors.score * (score - max(scores)) for score in scores]


def with_split_compounds(
    hypotheses: Sequence[Hypothesis], part: CompoundSplitter
) -> list[Hypothesis]:
    """Those with words that may have run together come in both forms, of which one will vote."""
    parted = ((each, part(each.words)) for each in hypotheses)
    more = (
        Hypothesis(e.rank, e.text, words, e.weight, e.spelling, e)
        for e, words in parted
        if len(words) > len(e.words)
    )
    return [*hypotheses, *more]


def corrected_words(text: str, edits: Sequence[Edit], splitter: WordSplitter) -> list[Word]:
    """The words after `edits`. A new word has the offsets of what it replaced."""
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for edit in edits:
        starts += [*range(done, edit["start"]), *[edit["start"]] * len(edit["replacement"])]
        ends += [*range(done + 1, edit["start"] + 1), *[edit["end"]] * len(edit["replacement"])]
        done = edit["end"]
    starts += range(done, len(text))
    ends += range(done + 1, len(text) + 1)
    words = splitter.with_offsets(apply_edits(text, edits))
    return [Word(word.text, starts[word.start], ends[word.end - 1]) for word in words]

"""One entry of an n-best list, with its words, its prior weight and the tagger's scores."""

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
    """The weights of a hypothesis's log prior, in nats. Chosen on development data."""

    score = 3.0  # For each unit of the recogniser's score.
    rank = 0.5  # For the log of its rank, where there are no scores.
    uncorrected = 1.0  # Against a hypothesis that the corrector would change.


@dataclass(eq=False)
class Hypothesis:
    """One of a recogniser's transcripts. Tagging it sets the `init=False` fields."""

    rank: int
    text: str  # As it was heard.
    words: Sequence[Word]  # After any correction, with their offsets in `text`.
    weight: float  # A log-probability, up to a constant.
    spelling: Normalization  # The normalization under which its words are compared with values.
    # The hypothesis from which this one was made, by splitting compounds.
    split_from: "Hypothesis | None" = None
    tagged: Tagged = field(init=False)
    # The normalization under which it was tagged.
    tagged_under: Normalization | None = field(init=False, default=None)
    is_oov: Sequence[bool] = field(init=False)  # For each word: is it out of vocabulary?
    _phrases: dict[tuple[int, int], Phrase] = field(init=False, default_factory=dict)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    @cached_property
    def keys(self) -> list[Key]:
        """The spelling and pronunciation of each word."""
        if self.tagged_under is self.spelling:  # Normalizing numbers is slow, and was done already.
            return keys_of_tokens(self.tagged.tokens, self.spelling)
        return word_keys(self.texts, self.spelling)

    @cached_property
    def oov_code_lengths(self) -> list[int]:
        """For each word, the length of its `Key.code` if it is out of vocabulary, or else 0."""
        pairs = zip(self.keys, self.is_oov, strict=True)
        return [len(key.code) if is_oov else 0 for key, is_oov in pairs]

    @cached_property
    def longest_span(self) -> int:
        """The limit on a slot's length in words or characters, unless its tags are confident."""
        return 30 if CHARACTER.search(self.text) else 12

    def phrase(self, start: int, end: int) -> Phrase:
        if (start, end) not in self._phrases:  # Several slots try the same words.
            key = Key.of_parts(self.keys[start:end])
            self._phrases[start, end] = Phrase(self.texts[start:end], key)
        return self._phrases[start, end]


def prior_weights(count: int, scores: Sequence[float] | None) -> list[float]:
    """The log prior of each of `count` hypotheses: from the recogniser's scores, or else by rank.

    Scores from 0 to 1 are taken for probabilities, and any others for log-probabilities.
    """
    if scores is None:
        return [-Priors.rank * math.log(rank) for rank in range(1, count + 1)]
    if 0 <= min(scores) < max(scores) <= 1:
        scores = [math.log(max(score, 1e-9)) for score in scores]
    return [Priors.score * (score - max(scores)) for score in scores]


def with_split_compounds(
    hypotheses: Sequence[Hypothesis], split: CompoundSplitter
) -> list[Hypothesis]:
    """The hypotheses, followed by a split copy of each that has words run together.

    Of an original and its copy, `choose` lets only one vote.
    """
    copies = [
        Hypothesis(each.rank, each.text, words, each.weight, each.spelling, split_from=each)
        for each in hypotheses
        if len(words := split(each.words)) > len(each.words)
    ]
    return [*hypotheses, *copies]


def corrected_words(text: str, edits: Sequence[Edit], splitter: WordSplitter) -> list[Word]:
    """The words after `edits`. A new word has the offsets of what it replaced."""
    # For each character of the corrected text, its span in `text`.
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

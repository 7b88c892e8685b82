"""One entry of an n-best list, with its words, its place in the list and the tagger's scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...text.cue_words import bare_words
from ...text.normalization import Normalization
from ...text.stances import Stance
from ...text.transcript import Transcript
from ...text.words import CHARACTER, Word, WordSplitter, comparable, strip_punctuation
from ..correction.edits import Edit, apply_edits
from ..tagger import Tagged
from ..values.compounds import CompoundSplitter
from ..values.meaning import Features, Phrase
from ..values.sounds import Key, keys_of_tokens, word_keys


@dataclass(eq=False)
class Hypothesis:
    """One of a recogniser's transcripts. Tagging it sets the `init=False` fields."""

    rank: int
    text: str  # As it was heard.
    words: Sequence[Word]  # After any correction, with their offsets in `text`.
    prior: Features  # What is known of it before its words are read.
    spelling: Normalization  # The normalization under which its words are compared with values.
    # The hypothesis from which this one was made, by splitting compounds.
    split_from: "Hypothesis | None" = None
    tagged: Tagged = field(init=False)
    # The normalization under which it was tagged.
    tagged_under: Normalization | None = field(init=False, default=None)
    is_oov: Sequence[bool] = field(init=False)  # For each word: is it out of vocabulary?
    surprise: float = field(init=False)  # How much of a surprise such a word is.
    _phrases: dict[tuple[int, int], Phrase] = field(init=False, default_factory=dict)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    @cached_property
    def bare(self) -> list[str]:
        """Its words as the tables of cue words have them."""
        return bare_words(self.texts)

    @cached_property
    def stances(self) -> list[Stance]:
        """Each word's likeliest. A model that was trained with no speaker takes all as meant."""
        if self.tagged.stances is None:
            return [Stance.MEANT] * len(self.words)
        return list(map(Stance, self.tagged.stances.argmax(axis=1).tolist()))

    @cached_property
    def opening(self) -> int:
        """The number of words before the request begins: courtesies, fillers and an `and`."""
        idle = Stance.ASIDE, Stance.FILLER, Stance.NEXT
        return next((n for n, each in enumerate(self.stances) if each not in idle), len(self.words))

    def part(self, places: Sequence[int]) -> "Hypothesis":
        """An untagged hypothesis of some of its words, which keep their offsets."""
        return Hypothesis(
            rank=self.rank,
            text=self.text,
            words=[self.words[place] for place in places],
            prior=self.prior,
            spelling=self.spelling,
        )

    @cached_property
    def keys(self) -> list[Key]:
        """The spelling and pronunciation of each word."""
        if self.tagged_under is self.spelling:  # Normalizing numbers is slow, and was done already.
            return keys_of_tokens(self.tagged.tokens, self.spelling)
        return word_keys(self.texts, self.spelling)

    @cached_property
    def vocabulary(self) -> set[str]:
        """The words that the model read."""
        return {token for each in self.tagged.tokens for token in each}

    @cached_property
    def longest_span(self) -> int:
        """The limit on a slot's length in words or characters, unless its tags are confident."""
        return 30 if CHARACTER.search(self.text) else 12

    def phrase(self, start: int, end: int) -> Phrase:
        if (start, end) not in self._phrases:  # Several slots try the same words.
            key = Key.of_parts(self.keys[start:end])
            self._phrases[start, end] = Phrase(self.texts[start:end], key)
        return self._phrases[start, end]

    def letters(self, start: int, end: int) -> str:
        """Some words as the model read them, without the spaces that recognisers disagree on."""
        tokens = (token for each in self.tagged.tokens[start:end] for token in each)
        return comparable("".join(map(strip_punctuation, tokens)))


def distinct_hypotheses(
    heard: Transcript, splitter: WordSplitter, spelling: Normalization
) -> list[Hypothesis]:
    """The hypotheses of a list. A text that comes again is no more likely for that."""
    ranks = {_as_said(text): rank for rank, text in reversed([*enumerate(heard.hypotheses)])}
    firsts = sorted(ranks.values())
    gaps = _score_gaps(heard.scores and [heard.scores[rank] for rank in firsts], len(firsts))
    return [
        Hypothesis(
            rank=rank,
            text=heard.hypotheses[rank],
            words=splitter.with_offsets(heard.hypotheses[rank]),
            prior={"rank": math.log(place), "score_gap": gap} | _of_own_search(heard, rank),
            spelling=spelling,
        )
        for place, (rank, gap) in enumerate(zip(firsts, gaps, strict=True), 1)
    ]


def _of_own_search(heard: Transcript, rank: int) -> dict[str, float]:
    """Our own recogniser's features. Unlike any other's, its scores are known to be in nats."""
    if heard.search is None:
        return {}
    first, own = (heard.scores[each] or 0 for each in (0, rank)) if heard.scores else (0, 0)
    return {"strain": heard.search.strains[rank], "nats_behind": first - own}


def _as_said(text: str) -> tuple[str, ...]:
    """A text without its case and the marks after its words, which cannot be heard."""
    return tuple(word.rstrip(".,!?") for word in comparable(text).split())


def _score_gaps(scores: Sequence[float | None] | None, count: int) -> list[float]:
    """Each score's distance from the first, from 0 to 1, so that no scale or sign matters.

    A list is best first. Where its scores say no more than that, the gaps are taken to be even.
    """
    given = [each for each in scores or () if each is not None]
    is_unset = len(given) < count or not any(given[1:])  # Google scores only its first.
    # Halves cannot overflow.
    gaps = [*range(count)] if is_unset else [abs(each / 2 - given[0] / 2) for each in given]
    if not max(gaps):
        gaps = [*range(count)]
    return [each / (max(gaps) or 1) for each in gaps]


def with_split_compounds(
    hypotheses: Sequence[Hypothesis], split: CompoundSplitter
) -> list[Hypothesis]:
    """The hypotheses, followed by a split copy of each that has words run together."""
    copies = [
        Hypothesis(
            rank=each.rank,
            text=each.text,
            words=words,
            prior={**each.prior, "split": 1},
            spelling=each.spelling,
            split_from=each,
        )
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

"""What the tagger says of each span of a hypothesis."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from ...text.iob import OUTSIDE, Span, spans
from ..backend import Array
from ..limits import LIMITS
from .hypotheses import Hypothesis

_UNLIKELY = math.log(LIMITS.least_tag)
_MOST_LEFT_OUT = 2  # Words.


class TagStates:
    """A model's tags as states: column 2n begins slot n, 2n + 1 goes on, the last is outside."""

    def __init__(self, tags: Sequence[str]) -> None:
        self.slots = sorted({tag[2:] for tag in tags if tag != OUTSIDE})
        self.places = {slot: place for place, slot in enumerate(self.slots)}
        # Each state's own tag, and the slot's other one. -1 is a tag that the model lacks.
        ids = {tag: id_ for id_, tag in enumerate(tags)}
        own, other = ([f"{edge}-{slot}" for slot in self.slots for edge in e] for e in ("BI", "IB"))
        self._own = np.array([ids.get(tag, -1) for tag in (*own, OUTSIDE)])
        self._other = np.array([*(ids.get(tag, -1) for tag in other), -1])

    def shares(self, tags: Array) -> Array:
        """From [words, tags] to [words, states].

        It is no matrix product, for which numpy would start threads that slow other workers down.
        """
        padded = np.zeros((len(tags), tags.shape[1] + 1))
        padded[:, :-1] = tags
        # A tagger is less sure of where a slot begins than of which slot it is.
        return padded[:, self._own] + LIMITS.other_edge * padded[:, self._other]


class TagScores:
    """The log-odds of each state against each word's likeliest, for one hypothesis."""

    def __init__(self, each: Hypothesis, states: TagStates) -> None:
        self._hypothesis, self._states = each, states
        has_tags = states.slots and each.words
        self._shares = (
            states.shares(each.tagged.tags) if has_tags else np.ones((len(each.words), 1))
        )
        odds = self._shares / self._shares.max(axis=1, keepdims=True)
        self._logs = np.log(odds + math.exp(-LIMITS.tag_floor))
        if not all(each.tagged.is_read):
            self._logs[np.logical_not(each.tagged.is_read)] = 0
        self.outside: list[float] = self._logs[:, -1].tolist()
        self.best_spans = list(spans(each.tagged.labelled.tags or ()))
        # The probability of each word's likeliest tag.
        self.best: list[float] = each.tagged.tags.max(axis=1).tolist() if has_tags else []

    def of_span(self, span: Span, most_against: float = LIMITS.tag_floor) -> float:
        """The log-odds of a span's tags against leaving its words outside, within a limit."""
        name, start, end = span
        outside = sum(self.outside[start:end])
        if name not in self._states.places:  # It has no tag, so only other slots' tags count.
            return max(-outside - LIMITS.tag_floor / 2, 0)
        begins, continues = self._columns[self._states.places[name]]
        own = begins[start] + sum(continues[start + 1 : end])
        return max(own - outside, -most_against)

    def as_likeliest(self, start: int, end: int) -> float:
        """The same, for words whose tags are taken to be the likeliest."""
        return -sum(self.outside[start:end])

    def likely_spans(self, slots: Collection[str], sure: Sequence[Span]) -> Iterator[Span]:
        """The spans of some slots that the tagger finds at all likely.

        One that overlaps a `sure` span must be nearly as likely as that is.
        """
        if not (slots and self.best):
            return
        least = {word: self.of_span(each) for each in sure for word in range(*each[1:])}
        likely = np.flatnonzero(self._shares[:, :-1].max(axis=0) > LIMITS.least_tag) // 2
        for place in dict.fromkeys(likely.tolist()):
            name = self._states.slots[place]
            for start, end in self._spans(*self._columns[place]) if name in slots else ():
                span = Span(name, start, end)
                rival = max([least.get(word, -math.inf) for word in range(start, end)])
                is_rival = rival == -math.inf or self.of_span(span) > rival + _UNLIKELY
                if is_rival and not self._is_fragment(span):
                    yield span

    def _is_fragment(self, span: Span) -> bool:
        """Whether a span leaves out several words at both ends of a tagged one, or very many."""
        for name, start, end in self.best_spans:
            before, after = span.start - start, end - span.end
            if name == span.name and min(before, after) >= 0:
                return before + after > (_MOST_LEFT_OUT if before and after else 2 * _MOST_LEFT_OUT)
        return False

    @cached_property
    def _columns(self) -> "_Columns":
        return _Columns(self._logs)

    def _spans(
        self, begins: Sequence[float], continues: Sequence[float]
    ) -> Iterator[tuple[int, int]]:
        """Spans that go against the tags in about one word, and have one word that is likely."""
        beam = LIMITS.tag_floor + 1
        is_read, longest = self._hypothesis.tagged.is_read, self._hypothesis.longest_span
        for start, score in enumerate(begins):
            end, best = start + 1, score
            while is_read[start] and score > -beam:
                is_last = end == len(begins) or continues[end] < -0.5
                if is_read[end - 1] and best > _UNLIKELY and (is_last or end - start <= longest):
                    yield start, end
                if end == len(begins) or (end - start >= longest and score < -1):
                    break
                score, best, end = score + continues[end], max(best, continues[end]), end + 1


class _Columns(dict[int, list[list[float]]]):
    """Each slot's two columns as lists, which are made when they are first needed."""

    def __init__(self, logs: np.ndarray) -> None:
        self._logs = logs

    def __missing__(self, place: int) -> list[list[float]]:
        self[place] = self._logs[:, 2 * place : 2 * place + 2].T.tolist()
        return self[place]

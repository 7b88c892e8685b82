"""Beam search over Whisper's tokens, with shallow fusion of the domain's language model."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..backend import Array
from .language_model import DomainModel, Prefix
from .lexicon import as_spoken
from .whisper import Decoding, Whisper

_MARGIN = 6  # Nats. A hypothesis this far behind the best is dropped.
_MOST_CANDIDATES = 40  # Tokens that may extend one hypothesis.
_MOST_STALLS = 2  # Marks cost the language model nothing, so a row of them could lead the beam.
_SPARE_WORDS = 2  # The unguided search may have run some together.
_LEAST_REPEATS, _LEAST_LOOP, _LONGEST_PERIOD = 4, 24, 40  # What makes a loop, in tokens.


class Beam(NamedTuple):
    """A hypothesis, which may be unfinished."""

    tokens: tuple[int, ...] = ()
    acoustic: float = 0  # Whisper's log-probability.
    score: float = 0  # With the language model's.
    words: tuple[str, ...] = ()  # The whole ones, as spoken.
    begun: str = ""  # The word after them.
    pending: bytes = b""  # The first bytes of a character.
    stalls: int = 0  # Its last tokens that added no sound, such as marks.
    row: int = 0  # That of its parent, in the decoder's last step.
    is_finished: bool = False

    @property
    def spoken(self) -> tuple[str, ...]:
        return (*self.words, self.begun) if self.begun else self.words


class Fusion:
    """The language model's part of the scores, in the search of one recording.

    Each word gets a bonus, or short hypotheses would win and sentences would lose their ends. That
    is bounded by what the `unguided` search hears, or it would pay to say a sentence twice.
    """

    def __init__(
        self, model: DomainModel, weight: float, word_bonus: float, unguided: "Search"
    ) -> None:
        self._model, self._weight, self._word_bonus = model, weight, word_bonus
        self._unguided = unguided
        self._prefixes: dict[tuple[str, ...], Prefix] = {(): model.start}
        self._log_probability = cache(self._log_probability_of)
        self.most_gain = weight * word_bonus  # From a token that adds one word.

    def score(self, words: tuple[str, ...], begun: str, is_finished: bool) -> float:
        rewarded = len(words) + bool(begun)
        if not self._unguided.live:
            rewarded = min(rewarded, len(self._unguided.results[0].spoken) + _SPARE_WORDS)
        log = self._log_probability(words, begun, is_finished)
        return self._weight * (log + self._word_bonus * rewarded)

    def _log_probability_of(self, words: tuple[str, ...], begun: str, is_finished: bool) -> float:
        if is_finished:
            return self._model.log_probability_of_end(self._prefix(words))
        return self._model.log_probability(self._prefix(words), begun)

    def _prefix(self, words: tuple[str, ...]) -> Prefix:
        if words not in self._prefixes:
            self._prefixes[words] = self._model.with_word(self._prefix(words[:-1]), words[-1])
        return self._prefixes[words]


@dataclass
class Search:
    """One beam search. Hypotheses that differ only in case or punctuation count as one."""

    whisper: Whisper
    width: int
    fusion: Fusion | None = None

    def __post_init__(self) -> None:
        self.live: list[Beam] = [Beam()]
        self._ended: dict[tuple[str, ...], Beam] = {}

    @property
    def results(self) -> list[Beam]:
        """The hypotheses, the best first. Any that was cut off in a loop comes after the rest."""
        ended = sorted(self._ended.values(), key=lambda each: (not each.is_finished, -each.score))
        return [e for e in ended if e.score >= ended[0].score - _MARGIN][: self.width]

    def advance(self, log_probabilities: Array, first_row: int) -> None:
        """Extend each live hypothesis, given its row of the decoder's output."""
        best: dict[tuple[object, ...], Beam] = {}
        top = [each.score for each in self.results[:1] if each.is_finished]
        least = max(top, default=-np.inf) - _MARGIN
        gain = self.fusion.most_gain if self.fusion else 0
        for row, beam in enumerate(self.live):
            for token, log in self._candidates(log_probabilities[row]):
                if beam.score + log + gain < least:
                    break
                child = self._child(beam, token, log, first_row + row)
                if self.fusion and child.stalls > _MOST_STALLS:
                    continue
                key = child.spoken, child.pending, child.is_finished
                if key not in best or best[key].score < child.score:
                    best[key] = child
                least = max(least, child.score - _MARGIN)
        ranked = sorted((e for e in best.values() if e.score >= least), key=lambda e: -e.score)
        if not (ranked or self._ended):  # Each candidate was one stall too many.
            self.end(self.live[0])
        self.live = []
        for each in ranked[: self.width]:
            if each.is_finished or self._must_stop(each.tokens):
                self.end(each)
            else:
                self.live.append(each)

    def end(self, beam: Beam) -> None:
        if beam.spoken not in self._ended or self._ended[beam.spoken].score < beam.score:
            self._ended[beam.spoken] = beam

    def _candidates(self, logs: Array) -> Iterator[tuple[int, float]]:
        """The tokens worth a try, the likeliest first."""
        reach = 2 * _MARGIN if self.fusion else _MARGIN
        near = np.flatnonzero(logs >= logs.max() - reach)
        most = _MOST_CANDIDATES if self.fusion else 2 * self.width - 1
        if len(near) > most:
            near = near[np.argpartition(-logs[near], most)[:most]]
        tokens = near[np.argsort(-logs[near], kind="stable")]
        return zip(tokens.tolist(), logs[tokens].tolist(), strict=True)

    def _child(self, beam: Beam, token: int, log: float, row: int) -> Beam:
        is_end = token == self.whisper.end
        raw = beam.pending + (b" " if is_end else self.whisper.pieces[token])
        text, used = codecs.utf_8_decode(raw, "replace", False)
        sounds = as_spoken(text)
        *whole, begun = (beam.begun + sounds).split(" ")
        words = (*beam.words, *filter(None, whole))
        acoustic = beam.acoustic + log
        return Beam(
            tokens=beam.tokens if is_end else (*beam.tokens, token),
            acoustic=acoustic,
            score=acoustic + (self.fusion.score(words, begun, is_end) if self.fusion else 0),
            words=words,
            begun=begun,
            pending=raw[used:],
            stalls=0 if is_end or sounds.strip() else beam.stalls + bool(text),
            row=row,
            is_finished=is_end,
        )

    def _must_stop(self, tokens: tuple[int, ...]) -> bool:
        """Whether Whisper has run out of positions, or says the same thing over and over."""
        for period in range(1, min(_LONGEST_PERIOD, len(tokens) // _LEAST_REPEATS) + 1):
            repeats = max(_LEAST_REPEATS, _LEAST_LOOP // period)
            if tokens[-period * repeats :] == tokens[-period:] * repeats:
                return True
        return len(tokens) >= self.whisper.most_tokens


def run(whisper: Whisper, decoding: Decoding, searches: Sequence[Search]) -> None:
    """Run searches side by side, so that a step reads the weights once for all of them."""
    for token in whisper.prompt:
        logs = decoding.step([token], [0])
    logs = logs.repeat(len(searches), axis=0)
    logs[:, whisper.suppressed_first] = -np.inf
    is_first = True
    while True:
        logs = logs[:, : whisper.end + 1]
        logs[:, whisper.suppressed] = -np.inf
        row = 0
        for search in searches:
            count = len(search.live)
            search.advance(logs[row : row + count], row)
            row += count
        if not (live := [beam for search in searches for beam in search.live]):
            return
        # The prompt was read once, for all the searches.
        parents = [0 if is_first else each.row for each in live]
        logs, is_first = decoding.step([each.tokens[-1] for each in live], parents), False

"""A baseline corrector, which replaces misheard phrases with their commonest correction."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

from ...text.alignment import align
from ...text.transcript import Transcript, sides_of
from ...text.words import Words, lowered
from .edits import Edit, edit_units
from .reading import Reading

LONGEST_PHRASE = 5
_LEAST_COUNT = 2


@dataclass(frozen=True)
class PhraseTable:
    """Rules from a misheard phrase to its correction, counted in aligned transcripts."""

    reading: Reading
    rules: dict[Words, tuple[Words, float]]  # The correction, and its confidence.

    @classmethod
    def learn(cls, pairs: Sequence[Transcript]) -> "PhraseTable":
        reading = Reading.learn(*sides_of(pairs))
        heard: Counter[Words] = Counter()
        errors: Counter[tuple[Words, Words]] = Counter()
        for pair in pairs:
            noisy, correct = (
                _words(reading, text) for text in (pair.best_hypothesis, pair.reference_text)
            )
            # A phrase that is also found in correct text is the less likely to be wrong.
            for words, length in product((noisy, correct), range(1, LONGEST_PHRASE + 1)):
                heard.update(words[n : n + length] for n in range(len(words) - length + 1))
            errors.update(_errors(correct, noisy))
        rules = {
            wrong: (right, count / heard[wrong])
            for (wrong, right), count in reversed(errors.most_common())
            if count >= _LEAST_COUNT and wrong in heard
        }
        return cls(reading, {wrong: (right, min(p, 1)) for wrong, (right, p) in rules.items()})

    def state(self) -> dict[str, Any]:
        rules = [
            {"noisy": " ".join(wrong), "correct": " ".join(right), "confidence": confidence}
            for wrong, (right, confidence) in sorted(self.rules.items())
        ]
        return {**self.reading.state(), "rules": rules}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "PhraseTable":
        rules = {
            tuple(rule["noisy"].split()): (
                tuple(rule["correct"].split()),
                float(rule["confidence"]),
            )
            for rule in state["rules"]
        }
        return cls(Reading.from_state(state), rules)

    def propose(self, text: str, threshold: float) -> list[Edit]:
        """The edits of a greedy longest match, left to right, by the rules above `threshold`."""
        units, words = self.reading.units(text), _words(self.reading, text)
        edits: list[Edit] = []
        place = 0
        while place < len(words):
            for length in range(min(LONGEST_PHRASE, len(words) - place), 0, -1):
                wrong = words[place : place + length]
                right, confidence = self.rules.get(wrong, (wrong, 0))
                if confidence > threshold:
                    before = _common_prefix_length(wrong, right)
                    after = _common_prefix_length(wrong[before:][::-1], right[before:][::-1])
                    span = place + before, place + length - after
                    new = right[before : len(right) - after]
                    made = edit_units(text, units, *span, new, confidence, self.reading)
                    if not (edits and made and edits[-1]["end"] > made[0]["start"]):
                        edits += made
                    place += max(length - after, 1) - 1
                    break
            place += 1
        return edits


def _words(reading: Reading, text: str) -> Words:
    return tuple(lowered(unit.text) for unit in reading.units(text))


def _errors(correct: Words, noisy: Words) -> Iterator[tuple[Words, Words]]:
    """The (misheard, correct) phrases of each run of errors.

    A run comes alone, with the word before it, with the word after it, and with both.
    """
    place = 0
    for is_error, run in groupby(align(correct, noisy).steps(), lambda step: bool(step.operation)):
        steps = list(run)
        end = place + sum(step.heard is not None for step in steps)
        if is_error:
            right = tuple(step.said for step in steps if step.said is not None)
            for before in sorted({(), noisy[max(place - 1, 0) : place]}):
                for after in sorted({(), noisy[end : end + 1]}):
                    yield before + noisy[place:end] + after, before + right + after
        place = end


def _common_prefix_length(one: Words, other: Words) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))

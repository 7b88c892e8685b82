"""Sentence-level detection and correction scores, under both of the conventions in use.

A sentence is a hit only if all of its errors are found. The conventions differ on a faulty sentence
that was edited wrongly: the official one, of SIGHAN's scoring tool, counts it against recall alone,
and the strict one against precision too.
"""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import TypedDict

from rapidfuzz.distance import Levenshtein

from fairseq_wlm.metrics.word_errors import percent

Changes = Set[tuple[int, str]]  # (1-based position, correct character) pairs.


class LevelScores(TypedDict):
    """The scores of detection or of correction, in percent."""

    accuracy: float
    precision: float
    recall: float
    f1: float


class ConventionScores(TypedDict):
    detection: LevelScores
    correction: LevelScores


class EditScores(TypedDict):
    official: ConventionScores
    strict: ConventionScores
    false_positive_rate: float
    counts: dict[str, int]


def changes(before: str, after: str) -> Changes:
    """The edits that turn `before` into `after`, ignoring case."""
    before, after = before.lower(), after.lower()
    if len(before) == len(after):
        return {(n, b) for n, (a, b) in enumerate(zip(before, after, strict=True), 1) if a != b}
    return {
        (each.src_start + 1, f"{each.src_end}:{after[each.dest_start : each.dest_end]}")
        for each in Levenshtein.opcodes(before, after)
        if each.tag != "equal"
    }


@dataclass
class EditCounts:
    sentences: int = 0
    faulty: int = 0
    edited: int = 0
    false_alarms: int = 0  # Edited, though not faulty.
    detected: int = 0
    corrected: int = 0

    def add(self, gold: Changes, made: Changes) -> None:
        self.sentences += 1
        self.faulty += bool(gold)
        self.edited += bool(made)
        self.false_alarms += bool(made) and not gold
        self.detected += bool(gold) and {n for n, _ in gold} == {n for n, _ in made}
        self.corrected += bool(gold) and gold == made

    def level(self, hits: int, strict: bool) -> LevelScores:
        claimed = self.edited if strict else hits + self.false_alarms
        left_alone = self.sentences - self.faulty - self.false_alarms
        return LevelScores(
            accuracy=percent(hits + left_alone, self.sentences) or 0.0,
            precision=percent(hits, claimed) or 0.0,
            recall=percent(hits, self.faulty) or 0.0,
            f1=percent(2 * hits, claimed + self.faulty) or 0.0,
        )


def score_sentence_edits(sentences: Iterable[tuple[Changes, Changes]]) -> EditScores:
    """Score a (gold changes, system changes) pair for each sentence."""
    counts = EditCounts()
    for gold, made in sentences:
        counts.add(gold, made)
    official, strict = (
        ConventionScores(
            detection=counts.level(counts.detected, is_strict),
            correction=counts.level(counts.corrected, is_strict),
        )
        for is_strict in (False, True)
    )
    rate = percent(counts.false_alarms, counts.sentences - counts.faulty) or 0.0
    return EditScores(
        official=official, strict=strict, false_positive_rate=rate, counts=vars(counts)
    )

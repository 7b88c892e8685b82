"""Correct transcripts and spelling, with a model or with a phrase table."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypedDict, overload

from fairseq_wlm.correction.edits import Edit, TextPair, apply_edits
from fairseq_wlm.correction.phrase_table import PhraseTable
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.transcripts.text_pairs import read_text_pairs
from fairseq_wlm.metrics.correction import (
    CorrectionScores,
    best_by_wer,
    count_at_thresholds,
    score_corrections,
)

Lists = Sequence[Sequence[str]]  # Of hypotheses, the best first.


class Correction(TypedDict):
    text: str
    corrected: str
    edits: list[Edit]


class Corrector:
    """`propose` gives each list's edits whose confidence is above a threshold."""

    def __init__(
        self,
        propose: Callable[[Lists, float], list[list[Edit]]],
        threshold: float,
        substitutes_only: bool = False,
    ) -> None:
        self.threshold = threshold
        self._propose = propose
        self._substitutes_only = substitutes_only

    @classmethod
    def of_table(cls, table: PhraseTable, threshold: float) -> "Corrector":
        return cls(
            lambda lists, least: [table.propose(each[0], least) for each in lists], threshold
        )

    @overload
    def correct(self, text: str, threshold: float | None = None) -> Correction: ...  # type: ignore[overload-overlap]
    @overload
    def correct(
        self, text: Iterable[str | Sequence[str]], threshold: float | None = None
    ) -> list[Correction]: ...
    def correct(
        self, text: str | Iterable[str | Sequence[str]], threshold: float | None = None
    ) -> Correction | list[Correction]:
        """What `wlm correct --json` prints: for a text, or for several texts or n-best lists."""
        if isinstance(text, str):
            return self.correct([text], threshold)[0]
        threshold = self.threshold if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise WlmError(f"threshold is {threshold}. Give a probability, from 0 to 1.")
        lists = [[each] if isinstance(each, str) else each or [""] for each in text]
        return [
            Correction(text=each[0], corrected=apply_edits(each[0], edits), edits=edits)
            for each, edits in zip(lists, self._propose(lists, threshold), strict=True)
        ]

    def evaluate(
        self,
        data: str | os.PathLike[str],
        split: str = "test",
        reference: str | os.PathLike[str] | None = None,
        threshold: float | None = None,
        hypotheses: int | None = None,
    ) -> CorrectionScores:
        """What `wlm evaluate` prints for pairs, using at most that many `hypotheses` of each."""
        pairs = read_text_pairs(Path(data), Path(reference) if reference else None, split)
        sides = [pair.hypotheses[:hypotheses] for pair in pairs], [[pair.correct] for pair in pairs]
        outputs, references = (
            [each["corrected"] for each in self.correct(side, threshold)] for side in sides
        )
        return score_corrections(pairs, outputs, references, self._substitutes_only)


def choose_threshold(table: PhraseTable, pairs: Sequence[TextPair]) -> tuple[float, float]:
    """(Word error rate, threshold), chosen as training chooses a model's."""

    def corrected(text: str, threshold: float) -> str:
        return apply_edits(text, table.propose(text, threshold))

    return best_by_wer(
        count_at_thresholds(
            pairs,
            lambda index, threshold: corrected(pairs[index].noisy, threshold),
            lambda index, threshold: corrected(pairs[index].correct, threshold),
        )
    )

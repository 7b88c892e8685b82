"""The runtime's corrector, which can also score a file; and a phrase table's threshold."""

import os
from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.transcripts.text_pairs import read_text_pairs
from fairseq_wlm.metrics import correction
from fairseq_wlm.runtime import corrector
from fairseq_wlm.runtime.correction.edits import apply_edits
from fairseq_wlm.runtime.correction.phrase_table import PhraseTable
from fairseq_wlm.text.transcript import Transcript


class Corrector(corrector.Corrector):
    description = "a corrector"

    def evaluate(
        self,
        data: str | os.PathLike[str],
        split: str = "test",
        reference: str | os.PathLike[str] | None = None,
        threshold: float | None = None,
        hypotheses: int | None = None,
        read_as: ReadAs = AS_DETECTED,
    ) -> correction.CorrectionScores:
        """The scores of `wlm evaluate` on a file of pairs, with at most that many `hypotheses`."""
        pairs = read_text_pairs(Path(data), Path(reference) if reference else None, split, read_as)
        return self.score_pairs(pairs, threshold=threshold, hypotheses=hypotheses)

    def score_pairs(
        self, pairs: Sequence[Transcript], *, threshold: float | None, hypotheses: int | None
    ) -> correction.CorrectionScores:
        """The same scores, on pairs that have been read."""
        sides = (
            [pair.hypotheses[:hypotheses] for pair in pairs],
            [[pair.reference_text] for pair in pairs],
        )
        outputs, references = (
            [each["corrected"] for each in self.correct(side, threshold)] for side in sides
        )
        return correction.score_corrections(pairs, outputs, references, self._substitutes_only)


def choose_threshold(table: PhraseTable, pairs: Sequence[Transcript]) -> tuple[float, float]:
    """The lowest word error rate on `pairs` and its threshold, chosen as in a model's training."""

    def corrected(text: str, threshold: float) -> str:
        return apply_edits(text, table.propose(text, threshold))

    return correction.best_by_wer(
        correction.count_at_thresholds(
            pairs,
            lambda index, threshold: corrected(pairs[index].best_hypothesis, threshold),
            lambda index, threshold: corrected(pairs[index].reference_text, threshold),
        )
    )

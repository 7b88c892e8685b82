"""Correct transcripts and spelling, with a model or with a phrase table."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict, TypeVar, overload

from fairseq_wlm.correction.edits import Edit, apply_edits
from fairseq_wlm.correction.phrase_table import PhraseTable
from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.arguments import require_iterable, require_probability, require_texts
from fairseq_wlm.text.transcript import MOST_HYPOTHESES

Lists = Sequence[Sequence[str]]  # Of hypotheses, the best first.
_Kind = TypeVar("_Kind", bound="Corrector")


class Correction(TypedDict):
    text: str
    corrected: str
    edits: list[Edit]


class Corrector:
    """`propose` takes n-best lists and a threshold, and gives the edits that are more confident."""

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
    def of_table(cls: type[_Kind], table: PhraseTable, threshold: float) -> _Kind:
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
        require_probability("threshold", threshold)
        given = ([each] if isinstance(each, str) else each for each in require_iterable(text))
        lists = [require_texts(each) or [""] for each in given]
        if any(len(each) > MOST_HYPOTHESES for each in lists):
            raise WlmError(f"a list is over the limit of {MOST_HYPOTHESES:,} hypotheses. Cut it.")
        return [
            Correction(text=each[0], corrected=apply_edits(each[0], edits), edits=edits)
            for each, edits in zip(lists, self._propose(lists, threshold), strict=True)
        ]

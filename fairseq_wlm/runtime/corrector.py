"""Correct transcripts and spelling, with a model or with a phrase table."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict, TypeVar, overload

from ..errors import WlmError
from ..text.transcript import MOST_HYPOTHESES
from ..text.words import DEFAULT_LANGUAGE
from .arguments import require_iterable, require_probability, require_texts
from .backend import Backend
from .correction.draft import Speller
from .correction.edit_filters import CAUTIOUS_THRESHOLD, keeping_quantities, sounds_alike
from .correction.edits import Edit, apply_edits, surer_than
from .correction.iterative_decoding import propose_edits
from .correction.phrase_table import PhraseTable
from .stored.state import Origin

logger = logging.getLogger(__name__)

Lists = Sequence[Sequence[str]]  # Of hypotheses, the best first.
_Kind = TypeVar("_Kind", bound="Corrector")


class Correction(TypedDict):
    text: str
    corrected: str
    edits: list[Edit]


@dataclass(frozen=True)
class TableEdits:
    table: PhraseTable

    def __call__(self, lists: Lists, threshold: float) -> list[list[Edit]]:
        return [self.table.propose(each[0], threshold) for each in lists]


@dataclass(frozen=True)
class ModelEdits:
    backend: Backend
    speller: Speller
    longest: int  # The pieces that it reads at a time.
    substitutes_only: bool

    def __call__(self, lists: Lists, threshold: float) -> list[list[Edit]]:
        found = propose_edits(
            self.backend, self.speller, lists, self.longest, self.substitutes_only
        )
        return [surer_than(threshold, edits) for edits in found]


class Corrector:
    """A model or phrase table that edits transcripts.

    `propose` takes n-best lists and a threshold, and gives the edits that are more confident.
    One that `is_cautious` makes only sure edits that sound alike, unless it is given a threshold.
    """

    def __init__(
        self,
        propose: Callable[[Lists, float], list[list[Edit]]],
        threshold: float,
        substitutes_only: bool = False,
        is_cautious: bool = False,
    ) -> None:
        self.threshold = max(threshold, CAUTIOUS_THRESHOLD) if is_cautious else threshold
        self.is_cautious = is_cautious
        self.changes_quantities = False
        self.language = DEFAULT_LANGUAGE  # Of number words. Digits are kept in any language.
        self.propose = propose
        self.origin: Origin | None = None  # Of a model's encoder, for its export to name.
        self._substitutes_only = substitutes_only
        self._has_warned = False

    @classmethod
    def of_table(cls: type[_Kind], table: PhraseTable, threshold: float) -> _Kind:
        return cls(TableEdits(table), threshold)

    @classmethod
    def of_model(cls: type[_Kind], model: ModelEdits, threshold: float, is_cautious: bool) -> _Kind:
        return cls(model, threshold, model.substitutes_only, is_cautious)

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
        is_cautious = self.is_cautious and threshold is None
        if is_cautious and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "this corrector has seen no real recogniser output, so it makes only sure edits "
                "that sound alike. Train it on pairs, or give a threshold."
            )
        threshold = self.threshold if threshold is None else threshold
        require_probability("threshold", threshold)
        given = ([each] if isinstance(each, str) else each for each in require_iterable(text))
        lists = [require_texts(each) or [""] for each in given]
        if any(len(each) > MOST_HYPOTHESES for each in lists):
            raise WlmError(f"a list is over the limit of {MOST_HYPOTHESES:,} hypotheses. Cut it.")
        corrections = []
        for (best, *_), edits in zip(lists, self.propose(lists, threshold), strict=True):
            if is_cautious:
                edits = [edit for edit in edits if sounds_alike(edit, self.language)]
            if not self.changes_quantities:
                edits = keeping_quantities(best, edits, self.language)
            corrected = apply_edits(best, edits)
            corrections.append(Correction(text=best, corrected=corrected, edits=edits))
        return corrections

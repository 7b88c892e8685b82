"""Filters on a corrector's edits. Its model knows what is common, and not what was said."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from rapidfuzz.distance import Indel

from ...text.normalization import Normalization
from ..values import types
from ..values.sounds import key_of
from .edits import Edit, apply_edits

CAUTIOUS_THRESHOLD = 0.5
_LEAST_SIMILARITY = 0.6
_WITH_UNITS = ("money", "time", "duration")
_ANY_TIME = datetime(2000, 1, 1)


def keeping_quantities(text: str, edits: Sequence[Edit], language: str) -> list[Edit]:
    """The edits that leave each number and its unit as they are. `21` may become `twenty one`."""
    if not edits:
        return []
    numbers = types.quantities(text, language)
    measures = _measures(text, language) if numbers else []
    kept: list[Edit] = []
    for edit in edits:
        edited = apply_edits(text, [*kept, edit])
        if types.quantities(edited, language) == numbers:
            after = _measures(edited, language) if measures else []
            if all(each in after for each in measures):
                kept.append(edit)
    return kept


def sounds_alike(edit: Edit, language: str) -> bool:
    """Whether the replacement is phonetically close to the original."""
    spelling = Normalization.of_values(language)
    old, new = (key_of(text, spelling).code for text in (edit["original"], edit["replacement"]))
    return Indel.normalized_similarity(old, new) > _LEAST_SIMILARITY


def _measures(text: str, language: str) -> list[Any]:
    """The values of the sums of money, times and durations in `text`."""
    reader = types.Reader(text.split(), _ANY_TIME, language)
    return [each.value for kind in _WITH_UNITS for each in reader.find(kind) if each.is_whole]

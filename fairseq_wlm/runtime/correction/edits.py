"""Edits to a text by character offsets, which keep its case, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypedDict

from rapidfuzz.fuzz import ratio

from .reading import Reading, TextUnit

_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = re.compile("[\\w\u0300-\u036f]+")
_SPACES = (" ", "\xa0")


class Edit(TypedDict):
    start: int
    end: int
    original: str  # text[start:end]
    replacement: str
    confidence: float


def surer_than(threshold: float, edits: Iterable[Edit]) -> list[Edit]:
    return [edit for edit in edits if edit["confidence"] > threshold]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in edits:
        parts += [text[done : edit["start"]], edit["replacement"]]
        done = edit["end"]
    return "".join([*parts, text[done:]])


def edit_units(
    text: str,
    units: Sequence[TextUnit],
    first: int,
    last: int,
    words: Sequence[str],
    confidence: float,
    reading: Reading,
) -> list[Edit]:
    """The edits that put `words` in place of `units[first:last]`. Punctuation among those stays."""
    cuts = (n for n in range(first + 1, last) if text[units[n - 1].end : units[n].start].strip())
    runs = list(pairwise([first, *cuts, last]))
    if words and any(_begins_sentence(text, units, start) for start, _ in runs[1:]):
        return []
    shares: list[list[str]] = [[] for _ in runs]
    place = first
    for word in words:
        if len(runs) > 1:  # It goes with the word that it is most like, in order.
            place = max(range(place, last), key=lambda n: ratio(word, units[n].text.lower()))
        shares[sum(start <= place for start, _ in runs) - 1].append(word)
    edits: list[Edit] = []
    for run, share in zip(runs, shares, strict=True):
        edit = _edit(text, units, *run, share, confidence, reading)
        if edits and edit["start"] < edits[-1]["end"]:  # Both took the space between them.
            edit["start"] = edits[-1]["end"]
            edit["original"] = text[edit["start"] : edit["end"]]
        edits.append(edit)
    return [edit for edit in edits if edit["original"] != edit["replacement"]]


def _edit(
    text: str,
    units: Sequence[TextUnit],
    first: int,
    last: int,
    words: Sequence[str],
    confidence: float,
    reading: Reading,
) -> Edit:
    """One edit, in the letter case of the words that it replaces, with the spaces adjusted."""
    new = reading.join(words)
    if first == last:
        if first < len(units):
            start = end = units[first].start
            new += reading.space_between(new, units[first].text)
        else:
            start = end = units[-1].end if units else 0
            new = reading.space_between(units[-1].text, new) + new if units else new
        if text.isupper() or (_begins_sentence(text, units, first) and text[start].isupper()):
            new = new.upper() if text.isupper() else new[0].upper() + new[1:]
    else:
        start, end = units[first].start, units[last - 1].end
        # Within a sentence, the capital of "I" says nothing about the word in its place.
        if text[start:end] != "I" or text.isupper() or _begins_sentence(text, units, first):
            new = _in_case_of(text[start:end], new, text)
        new = _as_spelled_in(text[start:end], new)
        if not new and not reading.is_character(text[start]):
            start, end = _with_a_space(text, start, end)
    return Edit(
        start=start, end=end, original=text[start:end], replacement=new, confidence=confidence
    )


def _begins_sentence(text: str, units: Sequence[TextUnit], index: int) -> bool:
    if not 0 < index < len(units):
        return index < len(units)
    return bool({*".!?"} & {*text[units[index - 1].end : units[index].start]})


def _as_spelled_in(old: str, new: str) -> str:
    """`new`, with each word that is also in `old` spelled as it is there.

    A vocabulary may have no capitals or accents, so these are copied from the user's text.
    """

    def bare(word: str) -> str:
        return _ACCENTS.sub("", unicodedata.normalize("NFD", word.lower()))

    spellings = {bare(word): word for word in _LETTERS.findall(old)}
    if bare(old) == bare(new):
        return new  # The spelling is the very thing that changed.
    return _LETTERS.sub(lambda word: spellings.get(bare(word[0]), word[0]), new)


def _in_case_of(old: str, new: str, text: str) -> str:
    if not new.islower():
        return new
    if old.isupper() and (len(old) > 1 or text.isupper()):
        return new.upper()
    return new[0].upper() + new[1:] if old[0].isupper() else new


def _with_a_space(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a deletion to the spaces on one side, and to a comma that it would strand."""
    if text[end : end + 1] == "," and (start == 0 or text[max(start - 2, 0) : start] == ", "):
        end += 1
    if text[end : end + 1] in _SPACES and not text[start - 1 : start].strip():
        while text[end : end + 1] in _SPACES:
            end += 1
    elif text[start - 1 : start] in _SPACES:
        while text[start - 1 : start] in _SPACES:
            start -= 1
    elif text[end : end + 1] in _SPACES:
        end += 1
    return start, end

"""Labels for the typed values that a user's examples leave unlabelled.

A slot with no labelled example is found by its type alone. Once a few are labelled, the model
learns from all the others that such words are no slot, and stops finding them.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import Part
from fairseq_wlm.runtime.values import types
from fairseq_wlm.runtime.values.catalogue import Catalogue
from fairseq_wlm.text.iob import OUTSIDE, Span, spans, tags_of
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import comparable, join_words, scored_words, strip_punctuation

logger = logging.getLogger(__name__)

_MOST_SHOWN = 3
_COUNTS = ("number", "ordinal")  # Most of these in a sentence are no slot's: `iphone 7`.


class _Unlabelled(NamedTuple):
    example: Utterance
    start: int
    end: int

    def __str__(self) -> str:
        words = join_words(self.example.words[self.start : self.end])
        return f"{strip_punctuation(words)!r} in {self.example.text!r}"


def with_typed_labels(
    parts: Sequence[Part],
    examples: Sequence[Utterance],
    catalogues: Mapping[str, Catalogue],
    language: str,
) -> list[Part]:
    """The parts, with a label on each value that the training `examples` seem to have left out.

    That is any sum of money. Of another type, it is those of which most are unlabelled.
    """
    kinds = {each.type for each in catalogues.values() if each.type in types.TYPES}
    examples = [_by_character(each) for each in examples]
    for kind in sorted(filter(None, kinds)):
        labelled = [
            (each, span)
            for each in examples
            for span in spans(each.tags or ())
            if span.name in catalogues and catalogues[span.name].type == kind
        ]
        if not labelled:
            continue
        neighbours = {word for each, span in labelled for word in _neighbours(each, *span[1:])}
        finder = _Finder(kind, set(filter(None, kinds)), language, neighbours)
        missed = [found for each in examples for found in finder.unlabelled(each)]
        slots = sorted({span.name for _, span in labelled})
        is_usual = len(missed) >= len(labelled)
        if not missed or not (is_usual or (kind == "money" and len(slots) == 1)):
            continue
        shown = "; ".join(map(str, missed[:_MOST_SHOWN]))
        if len(slots) > 1:
            raise WlmError(
                f"{parts[0].path}: {len(missed)} values of the type {kind} have no label, such as "
                f"{shown}. A model would learn to drop them. Label each as {' or '.join(slots)}."
            )
        logger.info(
            "%d unlabelled values are labelled as %s, such as %s.", len(missed), *slots, shown
        )
        parts = [
            replace(part, utterances=[finder.labelled(each, *slots) for each in part.utterances])
            for part in parts
        ]
    return list(parts)


class _Finder(NamedTuple):
    """The finder of one type's plain values that are outside every slot."""

    kind: str
    all_kinds: set[str]
    language: str
    neighbours: set[tuple[str, str]]  # The words on each side of the labelled ones.

    def unlabelled(self, example: Utterance) -> Iterator[_Unlabelled]:
        if example.tags is None:
            return
        reader = types.Reader(example.words, datetime.now(), self.language, self.all_kinds)
        done = 0
        for found in reader.find(self.kind):
            start, end = found.core
            is_free = start >= done and set(example.tags[start:end]) == {OUTSIDE}
            is_alike = not self.neighbours.isdisjoint(_neighbours(example, start, end))
            if found.is_whole and is_free and (is_alike or self.kind not in _COUNTS):
                done = end
                yield _Unlabelled(example, start, end)

    def labelled(self, example: Utterance, slot: str) -> Utterance:
        cut = _by_character(example)
        added = [Span(slot, each.start, each.end) for each in self.unlabelled(cut)]
        if not added:
            return example
        return replace(cut, tags=tags_of([*spans(cut.tags or ()), *added], len(cut.words)))


def _by_character(example: Utterance) -> Utterance:
    return replace(example.split(scored_words), written=example.text)


def _neighbours(example: Utterance, start: int, end: int) -> set[tuple[str, str]]:
    """The word before a span and the word after it, each with its side."""
    beside = {"before": example.words[max(start - 1, 0) : start], "after": example.words[end:][:1]}
    return {(side, comparable(strip_punctuation(word))) for side in beside for word in beside[side]}

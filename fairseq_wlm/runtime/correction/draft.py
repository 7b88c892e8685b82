"""The pieces of a text between rounds of correction, and their conversion to string edits.

round 1    to   ##ton  five  p       m
operation       DROP         INSERT  RAND      the predicted errors, which the round undoes
round 2    to   bos    ##ton  five   pm
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...text.vocabulary import UNK, Vocabulary
from ...text.warp import NO_ORIGIN, Mask, Operation
from .edits import Edit, edit_units
from .reading import Reading, TextUnit


class Repair(NamedTuple):
    """An error that the model predicts: the warp operation to undo, and the piece to write."""

    place: int  # Index into the pieces; one past the last for a gap at the end.
    operation: Operation
    piece: int
    confidence: float


@dataclass(frozen=True)
class Piece:
    """A subword token of a draft."""

    id: int
    origin: int = NO_ORIGIN  # Its index in the input's pieces; NO_ORIGIN if a repair added it.
    confidence: float = 1
    is_editable: bool = True
    is_inside: bool = False  # Continues an uneditable word, so nothing is inserted before it.


@dataclass
class Draft:
    """A text under correction, which each round of decoding changes in place."""

    pieces: list[Piece]
    hypotheses: Sequence[Sequence[int]] = ()  # The input's ids, then the other n-best entries.
    removed: dict[int, float] = field(default_factory=dict)  # Confidences, by origin.

    @property
    def ids(self) -> list[int]:
        return [piece.id for piece in self.pieces]

    def repair(self, repairs: Sequence[Repair]) -> bool:
        """Apply the repairs that are allowed, and return whether anything changed."""
        changed = False
        for place, operation, id_, confidence in sorted(repairs, reverse=True):
            old = self.pieces[place] if place < len(self.pieces) else Piece(id_, is_editable=False)
            new = Piece(id_, confidence=confidence)
            if operation is Operation.DROP:
                if not old.is_inside:
                    self.pieces.insert(place, new)
                    changed = True
            elif old.is_editable and (operation is Operation.INSERT or id_ != old.id):
                self.pieces[place : place + 1] = [new] if operation is Operation.RAND else []
                changed = True
                if old.origin != NO_ORIGIN:
                    self.removed[old.origin] = confidence
        return changed


class Speller:
    """The converter from text to pieces, and from a corrected draft to edits of that text."""

    def __init__(self, vocabulary: Vocabulary, reading: Reading) -> None:
        self.vocabulary = vocabulary
        self.reading = reading

    @cached_property
    def writable(self) -> Mask:
        """A mask over the vocabulary, of the pieces that a repair may write."""
        allowed = np.zeros(len(self.vocabulary), bool)
        for id_ in self.vocabulary.ordinary_ids:
            text = self.vocabulary.decode([id_])
            is_character = self.reading.is_character(text)
            allowed[id_] = is_character == self.reading.by_character and "\ufffd" not in text
        return allowed

    def read(self, units: Sequence[TextUnit]) -> list[list[Piece]]:
        """The pieces of each unit. A unit with an unknown piece is not editable."""
        encoded = self.reading.encode(units, self.vocabulary)
        starts = accumulate(map(len, encoded), initial=0)
        words = []
        for unit, ids, start in zip(units, encoded, starts, strict=False):
            is_editable = unit.is_editable and UNK not in ids
            words.append(
                [
                    Piece(
                        id_,
                        origin=start + n,
                        is_editable=is_editable,
                        is_inside=n > 0 and not is_editable,
                    )
                    for n, id_ in enumerate(ids)
                ]
            )
        return words

    def write(self, ids: Sequence[int]) -> str:
        """The text of a sequence of piece ids."""
        return self.reading.join(self._spell(self._words([Piece(id_) for id_ in ids], {})))

    def edits(
        self, text: str, units: Sequence[TextUnit], given: Sequence[list[Piece]], draft: Draft
    ) -> list[Edit]:
        """Diff `draft` against the input: the words between two unchanged ones make an edit."""
        unit_of = {piece.origin: index for index, word in enumerate(given) for piece in word}
        found: list[Edit] = []
        first, pending = 0, []
        for word in [*self._words(draft.pieces, unit_of), None]:
            last = len(given) if word is None else unit_of.get(word[0].origin, NO_ORIGIN)
            if word is not None and (last == NO_ORIGIN or word != given[last]):
                pending.append(word)
                continue
            for start, end, words in _runs(first, last, pending):
                old = [piece for each in given[start:end] for piece in each]
                new = [piece for each in words for piece in each]
                spelled = self._respelled(words, old)
                if spelled is not None:
                    steps = [piece.confidence for piece in new if piece.origin == NO_ORIGIN]
                    steps += [draft.removed[p.origin] for p in old if p.origin in draft.removed]
                    confidence = fmean(steps or [0])
                    found += edit_units(text, units, start, end, spelled, confidence, self.reading)
            first, pending = last + 1, []
        return found

    def _words(self, pieces: Sequence[Piece], unit_of: dict[int, int]) -> list[list[Piece]]:
        """The pieces grouped into words. `unit_of` maps a piece's origin to its input word."""
        words: list[list[Piece]] = []
        for before, piece in zip((None, *pieces), pieces, strict=False):
            if before is None:
                joins = False
            elif before.origin != NO_ORIGIN and piece.origin == before.origin + 1:
                joins = unit_of[before.origin] == unit_of[piece.origin]
            else:
                joins = self._joins(before, piece, unit_of)
            if joins:
                words[-1].append(piece)
            else:
                words.append([piece])
        return words

    def _respelled(self, words: Sequence[list[Piece]], old: Sequence[Piece]) -> list[str] | None:
        """Decode `words`. None if they tokenize as `old` does, or hold an incomplete character."""
        # Strip punctuation around the words: the input's own, hidden from the model, is kept.
        spelled = [unit.text for word in self._spell(words) for unit in self.reading.units(word)]
        text, before = " ".join(spelled), [piece.id for piece in old]
        after = (
            [piece.id for word in words for piece in word],
            self.reading.pieces(text, self.vocabulary),
        )
        return None if before in after or "\ufffd" in text else spelled

    def _joins(self, before: Piece, after: Piece, unit_of: dict[int, int]) -> bool:
        """Whether two pieces are of one word. WordPiece loses the spacing around punctuation."""
        are_editable = before.is_editable and after.is_editable
        if self.reading.by_character or self.vocabulary.tokenizer is None or not are_editable:
            return False
        left, right = (self.vocabulary.symbols[piece.id] for piece in (before, after))

        def joins(mark: Piece, symbol: str, side: int, usual: str) -> bool:
            if mark.origin == NO_ORIGIN or len(symbol) > 1 or symbol.isalnum():
                return symbol in tuple(usual)
            return unit_of.get(mark.origin + side) == unit_of[mark.origin]

        return (
            not self._beginnings[after.id]
            or joins(before, left, 1, "'-:/$")
            or joins(after, right, -1, "'-:/.,%")
        )

    @cached_property
    def _beginnings(self) -> Mask:
        return self.vocabulary.word_beginnings()

    def _spell(self, words: Sequence[Sequence[Piece]]) -> list[str]:
        decoded = (self.vocabulary.decode([piece.id for piece in word]) for word in words)
        return list(filter(None, ("".join(word.split()).removeprefix("##") for word in decoded)))


def _runs(
    first: int, last: int, words: list[list[Piece]]
) -> Iterator[tuple[int, int, list[list[Piece]]]]:
    """Split a changed span into edits: one per word if the counts match, else one (`p m`, `pm`)."""
    if last - first == len(words):
        yield from ((first + n, first + n + 1, [word]) for n, word in enumerate(words))
    else:
        yield first, last, words

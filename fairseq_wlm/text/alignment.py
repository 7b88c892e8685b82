"""Align a hypothesis with its reference, recording where each of its words came from.

    said      from  boston  at   5     pm
    heard     from  austin       five  p    m
    origin    0     1            2     3    4

The alignment is NIST sclite's, ties included, so the error counts are too.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from ..errors import WlmError
from .vocabulary import BOS, EOS, PAD
from .warp import NO_ORIGIN, Ints, Operation, Warp
from .words import DEFAULT_LANGUAGE, comparable, lowered

Token = TypeVar("Token", bound=Hashable)

# sclite charges 4 for a substitution and 3 for a gap. Against two gaps, that is a saving of 6 for a
# match and 2 for a substitution.
_MATCH, _SUBSTITUTION = 3, 1
MOST_PAIRS = 50_000**2


@dataclass(frozen=True)
class Step(Generic[Token]):
    """A column of an alignment. RAND is a substitution, and NONE a match."""

    operation: Operation
    said: Token | None
    heard: Token | None


@dataclass(frozen=True)
class Alignment(Generic[Token]):
    """A hypothesis, `tokens`, aligned with its reference, `original`. Both are words or pieces."""

    original: Sequence[Token]
    tokens: Sequence[Token]
    origins: Sequence[int]  # For each token: a place in `original`, or NO_ORIGIN.

    def steps(self) -> Iterator[Step[Token]]:
        unread = 0
        for token, origin in zip(self.tokens, self.origins, strict=True):
            if origin == NO_ORIGIN:
                yield Step(Operation.INSERT, None, token)
                continue
            yield from (Step(Operation.DROP, said, None) for said in self.original[unread:origin])
            said, unread = self.original[origin], origin + 1
            yield Step(Operation.NONE if said == token else Operation.RAND, said, token)
        yield from (Step(Operation.DROP, said, None) for said in self.original[unread:])

    def reversed(self) -> "Alignment[Token]":
        """The alignment from `tokens` to `original`. Of tokens with one origin, the first wins."""
        places = {origin: place for place, origin in reversed(list(enumerate(self.origins)))}
        origins = [places.get(origin, NO_ORIGIN) for origin in range(len(self.original))]
        return Alignment(self.tokens, self.original, origins)

    def by_origin(self) -> list[list[Token]]:
        """For each of `original`, the tokens that came from it. Insertions go with the first."""
        groups: list[list[Token]] = [[] for _ in self.original]
        for token, origin in zip(self.tokens, self.origins, strict=True):
            groups[max(origin, 0)].append(token)
        return groups

    def errors(self) -> Iterator[tuple[tuple[Token, ...], tuple[Token, ...]]]:
        """Each run of errors, as what was said and what was heard."""
        for is_match, steps in groupby(self.steps(), lambda step: not step.operation):
            if not is_match:
                run = list(steps)
                said = tuple(step.said for step in run if step.said is not None)
                yield said, tuple(step.heard for step in run if step.heard is not None)


def align(original: Sequence[Token], tokens: Sequence[Token]) -> Alignment[Token]:
    """The cheapest alignment at sclite's costs. It needs a byte for each pair of tokens."""
    origins = [NO_ORIGIN] * len(tokens)
    row, column = len(original), len(tokens)
    table = None
    # Back from the end, preferring the diagonal, then an insertion, then a deletion.
    while row and column:
        if original[row - 1] != tokens[column - 1]:
            if table is None:
                table = _savings(original[:row], tokens[:column])
            saving = table.item(row, column)
            if (saving - table.item(row - 1, column - 1)) % 256 != _SUBSTITUTION:
                is_insertion = saving == table.item(row, column - 1)
                row, column = (row, column - 1) if is_insertion else (row - 1, column)
                continue
        row, column = row - 1, column - 1
        origins[column] = row
    return Alignment(original, tokens, origins)


def align_words(
    said: Sequence[str], heard: Sequence[str], language: str = DEFAULT_LANGUAGE
) -> Alignment[str]:
    """sclite's alignment of two lists of words, which ignores case. The result is in lower case.

    A word that matches is spelled as the reference has it, so `STRASSE` may become `straße`.
    """
    folded = align(*([comparable(word, language) for word in side] for side in (said, heard)))
    original = list(map(lowered, said))
    tokens = list(map(lowered, heard))
    for place, origin in enumerate(folded.origins):
        if origin == NO_ORIGIN:
            continue
        if folded.original[origin] == folded.tokens[place]:
            tokens[place] = original[origin]
        elif original[origin] == tokens[place]:  # Turkish `SIK` and `sik`, which differ.
            original[origin], tokens[place] = folded.original[origin], folded.tokens[place]
    return Alignment(original, tokens, folded.origins)


def _savings(original: Sequence[Token], tokens: Sequence[Token]) -> NDArray[np.uint8]:
    """The dynamic-programming table: the best saving for each pair of prefixes.

    It is kept modulo 256, in bytes, since adjacent cells differ by less than that.
    """
    if len(original) * len(tokens) > MOST_PAIRS:
        raise WlmError(
            f"texts of {len(original):,} and {len(tokens):,} words, from {original[0]!r} on, are "
            "too long to align: the limit is 50,000 each. Split them into utterances."
        )
    ids = {token: id_ for id_, token in enumerate(tokens)}
    table = np.zeros((len(original) + 1, len(tokens) + 1), np.uint8)
    gains = table[1:, 1:]
    np.equal.outer([ids.get(token, -1) for token in original], [ids[t] for t in tokens], out=gains)
    gains *= _MATCH - _SUBSTITUTION
    gains += _SUBSTITUTION
    best = np.zeros(len(tokens) + 1, np.int32)
    before, here = best[:-1], best[1:]
    for row in gains:
        np.maximum.accumulate(np.maximum(before + row, here), out=here)
        row[:] = here
    return table


def warp_of_alignments(original: Ints, alignments: list[Alignment[int]]) -> Warp:
    """The alignments as a padded batch. Of a run of dropped pieces, only the last is a target."""
    lengths = np.array([len(each.tokens) + 2 for each in alignments])
    shape = len(alignments), lengths.max()
    tokens, origins = np.full(shape, PAD, np.int64), np.full(shape, NO_ORIGIN, np.int64)
    for row, each in enumerate(alignments):
        shifted = (origin if origin == NO_ORIGIN else origin + 1 for origin in each.origins)
        tokens[row, : lengths[row]] = [BOS, *each.tokens, EOS]
        origins[row, : lengths[row]] = [0, *shifted, len(each.original) + 1]
    operations = np.zeros(shape, np.int64)
    last_origin = np.maximum.accumulate(origins, axis=1)[:, :-1]
    follows_gap = origins[:, 1:] > last_origin + 1
    operations[:, 1:][follows_gap] = Operation.DROP
    operations[tokens != np.take_along_axis(original, origins, 1)] = Operation.RAND
    operations[origins == NO_ORIGIN] = Operation.INSERT
    operations[tokens == PAD] = Operation.NONE
    return Warp(original, tokens, operations, origins, lengths)


def origins_of_parts(alignment: Alignment[str]) -> list[int]:
    """The alignment's origins, with a word heard in parts (`rain coat`) as the origin of each.

    An inserted word is a part of its neighbour if the two are spelled more like what was said.
    """
    origins = list(alignment.origins)
    for place, origin in enumerate(alignment.origins):
        if origin == NO_ORIGIN:
            continue
        said, joined = alignment.original[origin], alignment.tokens[place]
        for step in (-1, 1):
            beside = place + step
            while 0 <= beside < len(origins) and origins[beside] == NO_ORIGIN:
                longer = "".join((joined, alignment.tokens[beside])[::step])
                before, after = (Indel.normalized_distance(said, each) for each in (joined, longer))
                if after >= before:
                    break
                origins[beside], joined, beside = origin, longer, beside + step
    return origins

"""A corrector's decoding: apply its edits and run it again, until it finds no more errors."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from ...text.alignment import align
from ...text.batching import sentences, similar_lengths
from ...text.warp import Operation
from ..backend import Backend
from .draft import Draft, Piece, Repair, Speller
from .edits import Edit
from .labels import Pieces, suggestions
from .reading import TextUnit

MOST_ROUNDS = 8
_SENTENCE_ENDS = set(".!?\u3002\uff01\uff1f")


def propose_edits(
    backend: Backend,
    speller: Speller,
    lists: Sequence[Sequence[str]],
    longest: int,
    substitutes_only: bool,
) -> list[list[Edit]]:
    """The model's edits to the best hypothesis of each n-best list, whatever their confidence.

    The model reads at most `longest` pieces at a time.
    """
    longest = max(min(longest, backend.max_positions * 3 // 4 - 2), 1)
    texts = []
    for text, *others in lists:
        units = speller.reading.units(text)
        words = speller.read(units)
        alternatives = [] if substitutes_only else others
        pieces = [speller.reading.pieces(other, speller.vocabulary) for other in alternatives]
        texts.append((text, units, words, list(_drafts(text, units, words, pieces, longest))))

    unfinished = [draft for *_, drafts in texts for draft in drafts]
    for _ in range(1 if substitutes_only else MOST_ROUNDS):
        # A batch holds each hypothesis's suggestion at each piece, so long lists make small ones.
        weight = 1 + max((len(draft.hypotheses) for draft in unfinished), default=0) // 64
        lengths = [(len(draft.pieces) + 2) * weight for draft in unfinished]
        batches = [[unfinished[index] for index in batch] for batch in similar_lengths(lengths)]
        changed = [draft for batch in batches for draft in _one_round(backend, speller, batch)]
        unfinished = [each for each in changed if len(each.pieces) + 2 <= backend.max_positions]

    edits = []
    for text, units, words, drafts in texts:
        removed = {
            origin: confidence for draft in drafts for origin, confidence in draft.removed.items()
        }
        whole = Draft([piece for draft in drafts for piece in draft.pieces], removed=removed)
        edits.append(speller.edits(text, units, words, whole))
    return edits


def _one_round(backend: Backend, speller: Speller, drafts: Sequence[Draft]) -> list[Draft]:
    """Apply one pass of edits, and return the drafts that changed."""
    rows = [draft.ids for draft in drafts]
    tokens = sentences(rows)
    suggested = np.stack(suggestions(rows, [draft.hypotheses for draft in drafts]), axis=2)
    repairs = defaultdict(list)
    errors = (column.tolist() for column in backend(tokens, suggested, speller.writable))
    for position, operation, piece, confidence in zip(*errors, strict=True):
        row, column = divmod(position, tokens.shape[1])
        place = column - 1  # Column 0 is `<s>`.
        repairs[row].append(Repair(place, Operation(operation), piece, confidence))
    return [drafts[row] for row, found in repairs.items() if drafts[row].repair(found)]


def _drafts(
    text: str,
    units: Sequence[TextUnit],
    words: Sequence[list[Piece]],
    others: Sequence[Pieces],
    longest: int,
) -> Iterator[Draft]:
    """A text's drafts, of at most `longest` pieces each. A blank text has none.

    A long text is cut after a sentence, or else after a word.
    """
    pieces = [piece for word in words for piece in word]
    ids = [piece.id for piece in pieces]
    if len(pieces) <= longest:
        yield from [Draft(pieces, [ids, *others])] if pieces or any(others) else []
        return
    word_ends = list(accumulate(map(len, words), initial=0))
    marked = [
        end
        for end, unit in zip(word_ends[1:], units, strict=True)
        if _SENTENCE_ENDS & set(text[unit.end - 1 : unit.end + 1])
    ]
    sentence_ends = [0, *marked, len(pieces)]
    # For each piece of another hypothesis, how far into this one it lies.
    reaches = [list(accumulate(align(ids, other).origins, max)) for other in others]
    start = 0
    while start < len(pieces):
        limit = start + longest
        cuts = (ends[bisect_left(ends, limit + 1) - 1] for ends in (sentence_ends, word_ends))
        end = next((cut for cut in cuts if cut > start), limit)
        parts = [
            other[bisect_left(reach, start) if start else 0 : bisect_left(reach, end)]
            for other, reach in zip(others, reaches, strict=True)
        ]
        yield Draft(pieces[start:end], [ids[start:end], *parts])
        start = end

"""Find each slot of a sentence in what a recogniser heard of it, by its sound."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from fairseq_wlm.runtime.values.sounds import Key, word_keys
from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.iob import Span, spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.warp import NO_ORIGIN

# Of two codes. Unrelated phrases of one length have about a third in common.
LEAST_SIMILARITY = 0.5
_SHORT = 3
_MORE_WORDS = 3  # That a value may be heard as, beyond its own.


class HeardSlot(NamedTuple):
    said: Span
    heard: Span | None  # None where nothing sounds like it.


def find_slots(
    alignment: Alignment[str],
    tags: Sequence[str],
    spelling: Normalization,
    carrier_words: Container[str] = (),
) -> list[HeardSlot]:
    """Find the slots in a hypothesis.

    An alignment by words alone pairs anything with a lost word, and misses merged words.

    `carrier_words` are those that training has outside slots. Alone, they are no value.
    """
    said, heard = (word_keys(side, spelling) for side in (alignment.original, alignment.tokens))
    matches = [
        (origin, place)
        for place, origin in enumerate(alignment.origins)
        if origin != NO_ORIGIN and alignment.original[origin] == alignment.tokens[place]
    ]
    options = []
    for span in spans(tags):
        # Words that were heard rightly on either side fence it in.
        first = max((place + 1 for origin, place in matches if origin < span.start), default=0)
        last = min((place for origin, place in matches if origin >= span.end), default=len(heard))
        code = Key.of_parts(said[span.start : span.end]).code
        for start, end in _stretches(first, last, span.end - span.start + _MORE_WORDS):
            similarity = Indel.normalized_similarity(code, Key.of_parts(heard[start:end]).code)
            words, own = alignment.tokens[start:end], alignment.original[span.start : span.end]
            is_slight = _is_short("".join(words)) or all(each in carrier_words for each in words)
            if similarity >= LEAST_SIMILARITY and not (
                is_slight and "".join(words) != "".join(own)
            ):
                more_or_fewer = abs(end - start - (span.end - span.start))
                options.append((-similarity, more_or_fewer, span, Span(span.name, start, end)))
    found: dict[Span, Span] = {}
    for *_, span, option in sorted(options):
        if span not in found and all(_in_order(span, option, *other) for other in found.items()):
            found[span] = option
    return [HeardSlot(span, found.get(span)) for span in spans(tags)]


def _is_short(word: str) -> bool:
    """Whether a word is as short as `an`, `in` and `and`, which sound like many a name."""
    return len(word) <= _SHORT and word.isascii() and word.isalpha()


def _stretches(first: int, last: int, longest: int) -> Iterator[tuple[int, int]]:
    for start in range(first, last):
        yield from ((start, end) for end in range(start + 1, min(start + longest, last) + 1))


def _in_order(said: Span, heard: Span, other_said: Span, other_heard: Span) -> bool:
    is_first = said.start < other_said.start
    return heard.end <= other_heard.start if is_first else other_heard.end <= heard.start

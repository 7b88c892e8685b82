"""IOB slot tags, and the spans of words that they mark."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

OUTSIDE = "O"

# The prefixes, in BIOES, BILOU and BMES, that continue a span, and those that end one.
_CONTINUING = ("I-", "M-", "E-", "L-")
_ENDING = ("E-", "L-", "S-", "U-")


class Span(NamedTuple):
    name: str
    start: int
    end: int  # One past the last word.


def is_tag(tag: str) -> bool:
    return tag == OUTSIDE or (tag.startswith(("B-", "I-")) and len(tag) > 2)


def spans(tags: Sequence[str], strict: bool = False) -> list[Span]:
    """Read spans as conlleval does: an `I-x` that continues nothing begins one, unless `strict`."""
    found: list[Span] = []
    for position, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        name, inside = tag[2:], tag[0] == "I"
        if inside and found and found[-1].end == position and found[-1].name == name:
            found[-1] = Span(name, found[-1].start, position + 1)
        elif not (inside and strict):
            found.append(Span(name, position, position + 1))
    return found


def tags_of(found: Iterable[Span], length: int) -> tuple[str, ...]:
    """The IOB tags of `length` words that have these spans."""
    tags = [OUTSIDE] * length
    for name, start, end in found:
        tags[start:end] = [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
    return tuple(tags)


def from_bioes(tags: Sequence[str]) -> tuple[str, ...]:
    """BIOES, BILOU and BMES as IOB. Any other tag stays as it is."""
    converted = []
    for before, tag in zip((OUTSIDE, *tags), tags, strict=False):
        if tag[:2] in ("S-", "U-") or (tag[:2] in _CONTINUING and before[:2] in _ENDING):
            tag = f"B{tag[1:]}"
        converted.append(f"I{tag[1:]}" if tag[:2] in _CONTINUING else tag)
    return tuple(converted)


def carry_tags(tags: Sequence[str], origins: Sequence[int]) -> tuple[str, ...]:
    """Project slot tags onto aligned words; `origins` is each word's index in the reference.

    An inserted word is `O`, unless it falls within a slot. A slot that lost its first word
    begins at its next word.
    """
    span_of = {place: span for span in spans(tags) for place in range(span.start, span.end)}
    places: dict[Span, list[int]] = {}
    for place, origin in enumerate(origins):
        if origin in span_of:
            places.setdefault(span_of[origin], []).append(place)
    carried = (Span(span.name, kept[0], kept[-1] + 1) for span, kept in places.items())
    return tags_of(carried, len(origins))

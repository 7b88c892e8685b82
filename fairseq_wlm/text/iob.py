"""IOB slot tags, and the spans of words that they mark."""

from collections.abc import Sequence
from typing import NamedTuple

OUTSIDE = "O"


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


def carry_tags(tags: Sequence[str], origins: Sequence[int]) -> tuple[str, ...]:
    """Valid tags for the words that came from `origins`.

    An inserted word is outside, unless it falls within a slot. A slot that lost its first word
    begins at its next.
    """
    span_of = {place: span for span in spans(tags) for place in range(span.start, span.end)}
    places: dict[Span, list[int]] = {}
    for place, origin in enumerate(origins):
        if origin in span_of:
            places.setdefault(span_of[origin], []).append(place)
    carried = [OUTSIDE] * len(origins)
    for span, (first, *others) in places.items():
        last = max(others, default=first)
        carried[first : last + 1] = [f"B-{span.name}"] + [f"I-{span.name}"] * (last - first)
    return tuple(carried)

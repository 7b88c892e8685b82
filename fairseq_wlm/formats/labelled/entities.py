"""Slots that are given by character offsets, as tags on words."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.text.iob import Span, tags_of
from fairseq_wlm.text.words import composed, tidy

Tagged = tuple[list[str], Sequence[str]]  # Words, and their tags.
Synonyms = Mapping[str, str]  # From `folded` text to the `folded` value it stands for.


class Entity(NamedTuple):
    name: str
    start: int
    end: int
    value: str | None = None


def folded(text: str) -> str:
    return tidy(text).casefold()


def slot_name(record: Mapping[str, Any]) -> str:
    """Rasa's `city` in the role `from` is the slot `city.from`."""
    name = next((record[key] for key in ("entity", "name", "type", "label") if key in record), None)
    if not name or not isinstance(name, str):
        raise BadRecordError('an entity has no name. Give it under "entity".')
    return f"{name}.{record['role']}" if record.get("role") else name


def read_entity(record: Any) -> Entity:
    offsets = [str(record.get(key)) for key in ("start", "end")] if isinstance(record, dict) else []
    if not offsets or not all(re.fullmatch(r"-?\d{1,9}(\.0)?", offset) for offset in offsets):
        raise BadRecordError('an entity has no offsets. Give "start" and "end" as whole numbers.')
    value = None if record.get("value") is None else str(record["value"])
    return Entity(slot_name(record), int(float(offsets[0])), int(float(offsets[1])), value)


def tag_entities(
    text: str, entities: Sequence[Entity], collector: Collector, synonyms: Synonyms
) -> Tagged:
    """Offsets count the text as given, unless they fit only its tidied form."""

    def agreeing(reading: str) -> list[bool]:
        return [_agrees(reading, each, synonyms) for each in entities]

    text = max((text, composed(text), tidy(text)), key=lambda reading: sum(agreeing(reading)))
    fits = agreeing(text)
    taken = {(each.start, each.end) for each, fit in zip(entities, fits, strict=True) if fit}
    placed = []
    for entity, fit in zip(entities, fits, strict=True):
        if not fit:
            given, entity = entity, _moved(text, entity, taken)
            if f" {text[given.start : given.end]} " in f" {text} " and given.start < given.end:
                # Whole words may be a synonym that was meant.
                collector.warn(
                    f"{entity.name!r} is moved from {text[given.start : given.end]!r} to its "
                    f"value, {entity.value!r}. If that is a synonym, list it in entity_synonyms."
                )
            collector.repaired("entities moved to where their value is")
        placed.append(Span(entity.name, entity.start, entity.end))
    return tag_characters(text, placed, collector)


def tag_characters(text: str, marked: Sequence[Span], collector: Collector) -> Tagged:
    """`marked` counts characters. Punctuation stays on its word, as it does in `wlm predict`."""
    ordered = sorted(set(marked), key=lambda span: span.start)
    for one, other in pairwise(ordered):
        if one.end > other.start:
            raise BadRecordError(
                f"the entities {one.name!r} and {other.name!r} overlap. A word has one tag, so "
                "keep one of them."
            )
    edges = [0, *(edge for span in ordered for edge in (span.start, span.end)), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]  # Outside and inside, by turns.
    for index in range(1, len(parts), 2):
        if not parts[index].strip():
            raise BadRecordError(f"the entity {ordered[index // 2].name!r} is empty. Remove it.")
        before, inside, after = parts[index - 1 : index + 2]
        head = "" if not before[-1:].strip() or inside[0].isspace() else before.split()[-1]
        tail = "" if not after[:1].strip() or inside[-1].isspace() else after.split()[0]
        joins_next = index + 2 < len(parts) and tail == after
        if joins_next or any(map(str.isalnum, head + tail)):
            collector.repaired("words cut where an entity begins or ends")
        head, tail = ("" if any(map(str.isalnum, edge)) else edge for edge in (head, tail))
        parts[index - 1 : index + 2] = (
            before.removesuffix(head),
            head + inside + tail,
            after.removeprefix(tail),
        )
    words: list[str] = []
    found = []
    for index, part in enumerate(parts):
        start = len(words)
        words += part.split()
        if index % 2:
            found.append(Span(ordered[index // 2].name, start, len(words)))
    return words, tags_of(found, len(words))


def _agrees(text: str, entity: Entity, synonyms: Synonyms) -> bool:
    if not 0 <= entity.start < entity.end <= len(text):
        return False
    if entity.value is None:
        return True
    found, value = folded(text[entity.start : entity.end]), folded(entity.value)
    return value in (found, synonyms.get(found))


def _moved(text: str, entity: Entity, taken: set[tuple[int, int]]) -> Entity:
    where = f"the entity {entity.name!r} at {entity.start} to {entity.end}"
    if not (entity.value or "").strip():
        raise BadRecordError(f"{where} is outside the text, or has an empty value. Correct it.")
    forms = (unicodedata.normalize(form, entity.value or "") for form in ("NFC", "NFD"))
    value = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    # Whole words come first, but some scripts have no spaces.
    whole, anywhere = rf"(?<!\w)(?:{value})(?!\w)", value if not value.isascii() else "(?!)"
    places = [each.span() for each in re.finditer(whole, text, re.IGNORECASE)]
    places = places or [each.span() for each in re.finditer(anywhere, text, re.IGNORECASE)]
    free = [place for place in places if place not in taken]
    if len(free) == 1:
        return entity._replace(start=free[0][0], end=free[0][1])
    found = (
        f"{where} is {text[max(entity.start, 0) : entity.end]!r}, and its value {entity.value!r}"
    )
    if free:
        raise BadRecordError(f"{found} could be in {len(free)} places. Correct the offsets.")
    raise BadRecordError(
        f"{found} is nowhere else in the text. Correct it, or list it in Rasa's entity_synonyms."
    )

"""What an entity's offsets count, and where it belongs if they cannot be right."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.text.words import composed, tidy

_LAST_OF_ONE_UNIT = "\uffff"


class Entity(NamedTuple):
    name: str
    start: int
    end: int
    value: str | None = None  # What it stands for, which may be other words.
    marked: str | None = None  # The text at its offsets, as the annotation tool saw it.


class Unit(Enum):
    CHARACTERS = auto()
    UTF16 = auto()  # As JavaScript counts, with two for most emoji.


def folded(text: str) -> str:
    return tidy(text).casefold()


def settled_unit(text: str, entities: Sequence[Entity]) -> Unit | None:
    """The unit that fits better. None if they fit alike."""
    if text.isascii():
        return None
    as_given, converted = _fit(text, entities), _fit(text, _from_utf16(text, entities))
    if as_given == converted:
        return None
    return Unit.CHARACTERS if as_given > converted else Unit.UTF16


def in_characters(
    text: str, entities: Sequence[Entity], usual: Unit | None, collector: Collector
) -> Sequence[Entity]:
    """The entities with offsets in characters. The file's `usual` unit settles a tie."""
    converted = _from_utf16(text, entities)
    if unit := settled_unit(text, entities) or usual:
        if unit is Unit.CHARACTERS or converted == entities:
            return entities
        collector.repaired("utterances whose offsets count UTF-16 units, converted")
        return converted
    for one, other in zip(entities, converted, strict=True):
        readings = _trimmed(text, one), _trimmed(text, other)
        if _is_inside(text, one) and _is_inside(text, other) and readings[0] != readings[1]:
            first, second = (text[start:end] for start, end in readings)
            raise BadRecordError(
                f"the entity {one.name!r} is {first!r} if its offsets count characters, and "
                f'{second!r} if they count UTF-16 units. Give it the marked words, under "text".'
            )
    return entities


def counted_text(text: str, entities: Sequence[Entity]) -> str:
    """The text as given, unless the offsets fit only its tidied form."""
    if all(is_whole(text, entity) for entity in entities):
        return text
    forms = (text, composed(text), tidy(text))
    return max(forms, key=lambda form: sum(_agrees(form, entity) for entity in entities))


def is_whole(text: str, entity: Entity) -> bool:
    """Whether it lies on whole words, and on its marked text if it has one."""
    return _is_possible(text, entity) and not _cuts(text, entity)


def placed(text: str, entity: Entity, others: Collection[Entity]) -> Entity:
    """The entity, moved to its words only if its offsets are broken.

    A value that differs from the text is a synonym, so an entity on whole words never moves.
    """
    if is_whole(text, entity) or _agrees(text, entity):
        return entity
    is_possible = _is_possible(text, entity)
    sought = entity.marked or entity.value or ""
    taken = {(each.start, each.end) for each in others if _agrees(text, each)}
    free = [place for place in _places(text, sought) if place not in taken]
    if is_possible:
        free = [place for place in free if _is_slip(text, entity, *place)]
    if len(free) == 1:
        return entity._replace(start=free[0][0], end=free[0][1])
    if is_possible and not free:
        return entity
    where = f"the entity {entity.name!r} at {entity.start} to {entity.end}"
    if not sought.strip():
        raise BadRecordError(f"{where} is outside the text, or empty. Correct the offsets.")
    found = text[max(entity.start, 0) : entity.end]
    elsewhere = f"could be in {len(free)} places" if free else "is nowhere else in the text"
    raise BadRecordError(
        f"{where} is {found!r}, and its {'text' if entity.marked else 'value'} {sought!r} "
        f"{elsewhere}. Correct the offsets."
    )


def _is_slip(text: str, entity: Entity, start: int, end: int) -> bool:
    """Whether offsets that cut a word are `start` and `end` miscounted, and not a word's part."""
    overlaps = start < entity.end and entity.start < end
    is_as_long = end - start == entity.end - entity.start
    # In a script without spaces every entity cuts a word, so it takes more evidence.
    return (overlaps or is_as_long) if _cuts_cased_word(text, entity) else overlaps and is_as_long


def _from_utf16(text: str, entities: Sequence[Entity]) -> Sequence[Entity]:
    """The entities with UTF-16 offsets as characters. One that is at no character becomes -1."""
    if max(text, default="") <= _LAST_OF_ONE_UNIT:
        return entities
    units = accumulate((1 + (character > _LAST_OF_ONE_UNIT) for character in text), initial=0)
    places = {unit: place for place, unit in enumerate(units)}
    return [e._replace(start=places.get(e.start, -1), end=places.get(e.end, -1)) for e in entities]


def _fit(text: str, entities: Sequence[Entity]) -> tuple[int, ...]:
    """The evidence for these offsets, strongest first."""
    if not all(_is_possible(text, each) for each in entities):
        return ()
    return (
        sum(_agrees(text, each) for each in entities),
        not any(_cuts_cased_word(text, each) for each in entities),
        not any(_cuts(text, each) for each in entities),
        all(_trimmed(text, each) == (each.start, each.end) for each in entities),
    )


def _is_inside(text: str, entity: Entity) -> bool:
    in_range = 0 <= entity.start < entity.end <= len(text)
    return in_range and not text[entity.start : entity.end].isspace()


def _is_possible(text: str, entity: Entity) -> bool:
    return _agrees(text, entity) if entity.marked else _is_inside(text, entity)


def _agrees(text: str, entity: Entity) -> bool:
    wanted = folded(entity.marked or entity.value or "")
    return _is_inside(text, entity) and folded(text[entity.start : entity.end]) == wanted


def _trimmed(text: str, entity: Entity) -> tuple[int, int]:
    found = text[entity.start : entity.end]
    return entity.end - len(found.lstrip()), entity.start + len(found.rstrip())


def _cuts(text: str, entity: Entity) -> list[str]:
    """The two characters around each end of an entity that falls within a word."""
    pairs = (text[edge - 1 : edge + 1] for edge in (entity.start, entity.end) if edge)
    return [pair for pair in pairs if len(pair) == 2 and all(map(_is_of_word, pair))]


def _is_of_word(character: str) -> bool:
    is_mark = unicodedata.category(character)[0] == "M"
    return character.isalnum() or (is_mark and character != "\N{VARIATION SELECTOR-16}")


def _cuts_cased_word(text: str, entity: Entity) -> bool:
    """Whether an entity cuts a number, or a word in a script with case and so with spaces."""
    kinds = ({*map(unicodedata.category, pair)} for pair in _cuts(text, entity))
    return any(each <= {"Ll", "Lu", "Lt", "Nd"} for each in kinds)


def _places(text: str, words: str) -> list[tuple[int, int]]:
    if not words.strip():
        return []
    forms = (unicodedata.normalize(form, words) for form in ("NFC", "NFD"))
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    places = [each.span() for each in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.I)]
    if places or words.isascii():
        return places
    return [each.span() for each in re.finditer(pattern, text, re.I)]  # A script without spaces.

"""Slots that are given by character offsets, as tags on words."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.offsets import Entity, counted_text, placed
from fairseq_wlm.text.iob import Span, tags_of
from fairseq_wlm.text.words import STANDS_ALONE, tidy

Tagged = tuple[list[str], Sequence[str]]  # Words, and their tags.

_NAME_KEYS = ("entity", "name", "type", "label", "labels")


class Piece(NamedTuple):
    """A run of an utterance's characters, which may be a slot."""

    text: str
    slot: str | None = None


def slot_names(record: Mapping[str, Any]) -> list[str]:
    """An entity's slot names. Rasa's `city` in the role `from` is `city.from`.

    Label Studio gives a list of them.
    """
    given = next((record[key] for key in _NAME_KEYS if key in record), None)
    names: list[Any] = given if isinstance(given, list) else [given]
    if not names or not all(name and isinstance(name, str) for name in names):
        raise BadRecordError('an entity has no name. Give it under "entity".')
    return [f"{name}.{record['role']}" if record.get("role") else name for name in names]


def read_entities(listed: Any, collector: Collector) -> list[Entity]:
    """Read entities from objects, or from lists of start, end, name and perhaps marked text."""
    if not isinstance(listed, list):
        raise BadRecordError('"entities" is not a list. Give an object for each.')
    entities = []
    for record in listed:
        if isinstance(record, list):
            record = dict(zip(("start", "end", "entity", "text"), record, strict=False))
        start, end = _offset(record, "start"), _offset(record, "end")
        value = None if record.get("value") is None else str(record["value"])
        marked = record["text"] if isinstance(record.get("text"), str) else None
        entities += [Entity(name, start, end, value, marked) for name in slot_names(record)]
        if "." in str(record.get("entity")):  # Its own dot is no role's.
            slot = "_".join(slot_names(record)[0].split())
            collector.values.entities[slot] = str(record["entity"])
        if record.get("group"):
            collector.repaired("entities read without their group")
    return entities


def _offset(record: Any, key: str) -> int:
    given = record.get(key, record.get(f"{key}_offset")) if isinstance(record, dict) else None
    if not re.fullmatch(r"-?\d{1,9}(\.0)?", str(given)):
        raise BadRecordError('an entity has no offsets. Give "start" and "end" as whole numbers.')
    return int(float(str(given)))


def tag_entities(text: str, entities: Sequence[Entity], collector: Collector) -> Tagged:
    """The words and tags for entities at character offsets. Bad ones are repaired or refused."""
    text = counted_text(text, entities)
    repaired = [placed(text, entity, entities) for entity in entities]
    for given, entity in zip(entities, repaired, strict=True):
        if entity != given:
            collector.repaired("entities with broken offsets, moved to their words")
    return tag_characters(text, repaired, collector)


def tag_pieces(pieces: Sequence[Piece], collector: Collector) -> Tagged:
    """The words and tags of a text that is given in pieces."""
    text, entities = "", []
    for each in pieces:
        if each.slot:
            entities.append(Entity(each.slot, len(text), len(text) + len(each.text)))
        text += each.text
    return tag_characters(text, entities, collector)


def tag_characters(text: str, entities: Sequence[Entity], collector: Collector) -> Tagged:
    """The words of a text, with their tags. Punctuation stays on its word, as in `predict`."""
    collector.text = text
    ordered = sorted(_one_on_each_span(entities, collector), key=lambda entity: entity.start)
    for entity in ordered:
        spoken, value = tidy(text[entity.start : entity.end]), tidy(entity.value or "")
        if value and value != spoken:
            slot = "_".join(tidy(entity.name).split())  # As its tags spell it.
            collector.values.inline.setdefault(slot, {})[spoken] = value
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
        # In a script without spaces, each character is a word of its own.
        if STANDS_ALONE.match(inside[0]) or STANDS_ALONE.match(head[-1:]):
            head = ""
        if STANDS_ALONE.match(inside[-1]) or STANDS_ALONE.match(tail):
            tail, joins_next = "", False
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


def _one_on_each_span(entities: Sequence[Entity], collector: Collector) -> list[Entity]:
    first: dict[tuple[int, int], Entity] = {}
    for entity in entities:
        if first.setdefault((entity.start, entity.end), entity).name != entity.name:
            collector.repaired("further entities on the same words, left out")
    return list(first.values())

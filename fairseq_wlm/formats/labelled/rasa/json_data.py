"""The JSON of Rasa's first version, which the later ones still read."""

import re
from collections.abc import Sequence
from typing import Any

from fairseq_wlm.formats.columns import Column
from fairseq_wlm.formats.json_lines import list_items, parse_json
from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.entities import read_entities, tag_entities
from fairseq_wlm.formats.labelled.offsets import Unit, folded, in_characters, is_whole
from fairseq_wlm.formats.labelled.records import intent_of
from fairseq_wlm.formats.records import Record

_EXAMPLES = re.compile(r'"common_examples"\s*:\s*\[')


def read(lines: Sequence[str], collector: Collector) -> None:
    text = "\n".join(lines)
    content, examples = parse_json(collector.path, text), _EXAMPLES.search(text)
    with collector.at(1):
        data = content.get("rasa_nlu_data", content) if isinstance(content, dict) else None
        # A file may hold only synonyms or lookup tables.
        if not isinstance(data, dict) or (
            examples is None and (data is content or data.get("common_examples"))
        ):
            raise BadRecordError('no list of "common_examples". Check the format.')
        _read_values(data, collector)
        for name in filter(data.get, ("intent_examples", "entity_examples")):
            collector.warn(f'"{name}" is left out, as in Rasa. Move it to "common_examples".')
    synonyms = {(folded(a), folded(b)) for a, b in collector.values.synonyms.items()}
    for number, example in list_items(text, examples.end() - 1) if examples else ():
        with collector.at(number):
            _add(Record.of(collector.path, number, example), synonyms, collector)


def _add(example: Record, synonyms: set[tuple[str, str]], collector: Collector) -> None:
    text = example.get(Column.TEXT) or ""
    if not isinstance(text, str):
        raise BadRecordError('"text" is not a string. Give the utterance as one.')
    if not text.strip():
        collector.repaired("examples with no text, left out")
        return
    entities = read_entities(example.fields.get("entities") or [], collector)
    for place, entity in enumerate(entities):
        found = text[entity.start : entity.end]
        # A listed synonym confirms its offsets, even within a word.
        if (folded(found), folded(entity.value or "")) in synonyms:
            entities[place] = entity._replace(marked=found)
    # Rasa counts characters, but the editors that write its files in a browser may not.
    if not all(is_whole(text, entity) for entity in entities):
        entities = list(in_characters(text, entities, Unit.CHARACTERS, collector))
    words, tags = tag_entities(text, entities, collector)
    intent = (intent_of(example) or "").strip() or None
    collector.add(words, tags, intent, example.get(Column.ID), example.get(Column.SPLIT))


def _read_values(data: dict[str, Any], collector: Collector) -> None:
    values = collector.values
    for entry in _entries(data, "entity_synonyms", "value", "synonyms", collector):
        if not isinstance(entry["synonyms"], list):
            raise BadRecordError(f'the "synonyms" of {entry["value"]!r} are no list. Give one.')
        values.synonyms.update((str(each), str(entry["value"])) for each in entry["synonyms"])
    for entry in _entries(data, "regex_features", "name", "pattern", collector):
        values.regexes.setdefault(str(entry["name"]), []).append(str(entry["pattern"]))
    for entry in _entries(data, "lookup_tables", "name", "elements", collector):
        if isinstance(entry["elements"], list):
            values.lookups.setdefault(str(entry["name"]), []).extend(map(str, entry["elements"]))
        else:
            values.lookup_files.setdefault(str(entry["name"]), []).append(str(entry["elements"]))


def _entries(
    data: dict[str, Any], section: str, name: str, content: str, collector: Collector
) -> list[dict[str, Any]]:
    listed = data.get(section) or []
    listed = listed if isinstance(listed, list) else [listed]
    whole = [each for each in listed if isinstance(each, dict) and each.keys() >= {name, content}]
    if len(whole) < len(listed):
        collector.warn(f'entries of "{section}" without "{name}" and "{content}" are left out.')
    return whole

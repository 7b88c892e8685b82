"""JSON records: tokens with tags, SLURP's, MASSIVE's, Rasa's, and those of `wlm predict`."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairseq_wlm.formats.json_lines import opens_json, read_records
from fairseq_wlm.formats.labelled.collector import (
    ID_KEYS,
    INTENT_KEYS,
    MARKED_KEYS,
    SPLIT_KEYS,
    TAG_KEYS,
    TEXT_KEYS,
    BadRecordError,
    Collector,
    are_tags,
)
from fairseq_wlm.formats.labelled.entities import Synonyms, Tagged, read_entity, tag_entities
from fairseq_wlm.formats.labelled.markup import read_massive_markup
from fairseq_wlm.text.iob import OUTSIDE, Span, tags_of


def recognise(lines: Sequence[str]) -> bool:
    return opens_json(next((line for line in lines if line.strip()), ""))


def read(lines: Sequence[str], collector: Collector) -> None:
    for number, record in read_records(collector.path, lines):
        with collector.at(number):
            add_record(record, collector, {})


def add_record(record: Any, collector: Collector, synonyms: Synonyms) -> None:
    if not isinstance(record, dict):
        raise BadRecordError("not a JSON object. Give each utterance as one.")
    record = {key.lower(): value for key, value in record.items() if value is not None}
    if not record.keys() & {*TAG_KEYS}:
        # Tags are known by their look, under any name. "label" is often theirs.
        words = _strings(_first(record, ("words", "tokens", *TEXT_KEYS))) or []
        for key, value in list(record.items()):
            if key not in (*TEXT_KEYS, "intent") and are_tags(_strings(value) or [], len(words)):
                record["tags"] = record.pop(key)
                break
    is_score = (
        "score" in record and not record.get("slots") and not record.keys() & {"intent", "tags"}
    )
    if record.keys() >= {"words", "slots"} and ("second" in record or is_score):
        # What `wlm predict` writes for a pair or a regression.
        collector.metric = "pearson" if "score" in record else "accuracy"
        first, second = (" ".join(_strings(record.get(key)) or ()) for key in ("words", "second"))
        label = record.get("score", _intent(record) or "(rejected)")
        collector.add_sentences(first, second if "second" in record else None, label)
        return
    words, tags = _words_and_tags(record, collector, synonyms)
    collector.add(words, tags, _intent(record), _first(record, ID_KEYS), _first(record, SPLIT_KEYS))


def _words_and_tags(
    record: Mapping[str, Any], collector: Collector, synonyms: Synonyms
) -> tuple[list[str], Sequence[str] | None]:
    tokens, text = _first(record, ("words", "tokens")), _first(record, TEXT_KEYS)
    tags, entities = _first(record, TAG_KEYS), _first(record, ("entities", "spans"))
    if isinstance(tokens, list) and any(isinstance(token, dict) for token in tokens):
        return _slurp(tokens, entities or [])
    if isinstance(marked := _first(record, MARKED_KEYS), str):
        return read_massive_markup(marked, collector)
    if "slots" in record and tags is record["slots"] and _holds_offsets(record):
        tags, entities = None, None if "confidence" in record and not tags else tags
    if tags is None and entities is not None and isinstance(text, str):
        if not isinstance(entities, list):
            raise BadRecordError('"entities" is not a list. Give an object for each.')
        return tag_entities(text, list(map(read_entity, entities)), collector, synonyms)
    if tags is None and entities:
        raise BadRecordError('entities need the "text" that their offsets count. Add it.')
    words = _strings(text if tokens is None else tokens)
    if words is None:
        raise BadRecordError('no words. Give "words" as a list of strings, or "text".')
    if tags is not None and (tags := _strings(tags)) is None:
        raise BadRecordError('"tags" is not a list of strings. Give one for each word.')
    return words, tags


def _holds_offsets(record: Mapping[str, Any]) -> bool:
    slots = record["slots"]
    return isinstance(slots, list) and all(isinstance(slot, dict) for slot in slots)


def _slurp(tokens: list[Any], entities: Any) -> Tagged:
    """Its spans count `tokens`, which are cut otherwise than its `sentence`."""
    try:
        words = [str(token["surface"]) for token in tokens]
        places = [(str(each["type"]), sorted(map(int, each["span"]))) for each in entities]
        found = [Span(name, span[0], span[-1] + 1) for name, span in places]
    except (KeyError, IndexError, TypeError, ValueError):
        raise BadRecordError(
            'not a SLURP record. Give each token a "surface", and each entity "type" and "span".'
        ) from None
    if all(0 <= span.start < span.end <= len(words) for span in found):
        tags = tags_of(found, len(words))
        covered = sorted(place for _, span in places for place in span)
        if covered == [place for place, tag in enumerate(tags) if tag != OUTSIDE]:
            return words, tags
    raise BadRecordError("the spans overlap, have gaps or lie outside the tokens. Correct them.")


def _intent(record: Mapping[str, Any]) -> str | None:
    intent = _first(record, INTENT_KEYS)
    if intent is None:
        # Rejected, which is a wrong answer. A model without intents has no confidence.
        return "" if "confidence" in record else None
    if isinstance(intent, list) and (several := _strings(intent)):
        return "#".join(several)
    if type(intent) not in (str, int):
        raise BadRecordError('"intent" is not a string. Give its name, or null.')
    return str(intent)


def _first(record: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((record[key] for key in keys if key in record), None)


def _strings(value: object) -> list[str] | None:
    if isinstance(value, str):
        return value.split()
    return value if isinstance(value, list) and all(isinstance(v, str) for v in value) else None

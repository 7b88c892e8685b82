"""Labelled utterances from the records of a table or of JSON, SLURP's and MASSIVE's among them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.columns import Column, has_any
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.labelled.annotation_tools import with_entities
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES, BadRecordError, Collector
from fairseq_wlm.formats.labelled.entities import Tagged, read_entities, tag_entities
from fairseq_wlm.formats.labelled.markup import read_massive_markup
from fairseq_wlm.formats.labelled.offsets import Unit, in_characters, settled_unit
from fairseq_wlm.formats.records import Record, names_in, read_records
from fairseq_wlm.formats.signatures import looks_like_tag
from fairseq_wlm.text.iob import OUTSIDE, Span, tags_of


def read_json(lines: Sequence[str], collector: Collector) -> None:
    records = [*_by_split(read_records(collector.path, lines, Format.JSON))]
    records = with_entities(records, collector)
    _add_all(_with_tags_found(records), collector)


def read_table(lines: Sequence[str], collector: Collector) -> None:
    records = with_entities(read_records(collector.path, lines, Format.CSV), collector)
    records = _with_tags_found(records)
    if "question" in names_in(records[:1]):
        raise records[0].error("pairs of sentences are read from TSV. Save it as that.")
    if _has_a_word_on_each_row(records):
        records = list(_joined(records))
    _add_all(records, collector)
    for row in collector.rows:
        if row.utterance.intent == "":
            raise LineError(collector.path, row.line, "no intent. Give each utterance one.")


def _by_split(records: Sequence[Record]) -> Iterator[Record]:
    """Yield the records, unpacking CLINC150's one object of [text, intent] lists by split."""
    for record in records:
        splits = {name: name.removeprefix("oos_") for name in record.fields}
        if not splits or not {*splits.values()} <= {*chain(*SPLIT_NAMES.values())}:
            yield record
            continue
        for name in sorted(splits, key=lambda each: each != splits[each]):
            for row in rows if isinstance(rows := record.fields[name], list) else [rows]:
                if not isinstance(row, list) or len(row) != 2:
                    raise record.error(f'"{name}" has {row!r:.60}. Give each as [text, intent].')
                fields = {"text": row[0], "intent": row[1], "split": splits[name]}
                yield record._replace(fields=fields)


def _add_all(records: Sequence[Record], collector: Collector) -> None:
    unit = _usual_unit(records)
    for record in records:
        with collector.at(record.line):
            _add(record, collector, unit)


def _usual_unit(records: Sequence[Record]) -> Unit | None:
    """The unit of the offsets, if all the records that show one agree."""
    units = set()
    for record in records:
        text, entities = record.get(Column.TEXT), record.get(Column.ENTITIES)
        if entities and isinstance(text, str) and not text.isascii():
            with suppress(BadRecordError):  # It is raised again when the record is read.
                units.add(settled_unit(text, read_entities(entities, Collector(record.path))))
    units.discard(None)
    return units.pop() if len(units) == 1 else None


def _add(record: Record, collector: Collector, unit: Unit | None) -> None:
    fields = {name: value for name, value in record.fields.items() if value is not None}
    is_score = "score" in fields and not (fields.get("slots") or fields.keys() & {"intent", "tags"})
    if fields.keys() >= {"words", "slots"} and ("second" in fields or is_score):
        # What `wlm predict` writes for a pair or a regression.
        collector.metric = "pearson" if "score" in fields else "accuracy"
        first, second = (" ".join(_strings(fields.get(key)) or ()) for key in ("words", "second"))
        label = fields.get("score", intent_of(record) or "(rejected)")
        collector.add_sentences(first, second if "second" in fields else None, label)
        return
    words, tags = _words_and_tags(record, collector, unit)
    if isinstance(text := record.get(Column.TEXT), str):
        collector.text = text  # Not the marked text, where spaces give the slots away.
    collector.add(words, tags, intent_of(record), record.get(Column.ID), record.get(Column.SPLIT))


def _words_and_tags(
    record: Record, collector: Collector, unit: Unit | None
) -> tuple[list[str], Sequence[str] | None]:
    tokens, text = record.get(Column.TOKENS), record.get(Column.TEXT)
    tags, entities = record.get(Column.TAGS), record.get(Column.ENTITIES)
    if isinstance(tokens, list) and any(isinstance(token, dict) for token in tokens):
        # Prodigy's tokens have offsets, and its spans count the text.
        if not all(isinstance(token, dict) and "start" in token for token in tokens):
            return _slurp(tokens, entities or [])
        tokens = None
    if isinstance(marked := record.get(Column.MARKED), str):
        return read_massive_markup(marked, collector)
    if (
        tags is record.fields.get("slots")
        and isinstance(tags, list)
        and {*map(type, tags)} <= {dict}
    ):
        # Slots by their offsets. `wlm predict` writes none, for a model without slots.
        tags, entities = None, None if _is_prediction(record) and not tags else tags
    if tags is None and entities is not None and isinstance(text, str):
        found = in_characters(text, read_entities(entities, collector), unit, collector)
        return tag_entities(text, found, collector)
    if tags is None and entities:
        raise BadRecordError('entities need the "text" that their offsets count. Add it.')
    if (words := _strings(text if tokens is None else tokens)) is None:
        raise BadRecordError('the row has no text. Give "text", or "words" as a list of strings.')
    if tags is not None and (tags := _strings(tags)) is None:
        raise BadRecordError('"tags" is not a list of strings. Give one for each word.')
    return words, tags


def _slurp(tokens: list[Any], entities: Any) -> Tagged:
    """Read a SLURP record. Its spans index `tokens`, which can differ from `sentence.split()`."""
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


def intent_of(record: Record) -> str | None:
    intent = record.get(Column.INTENT)
    if intent is None:
        return "" if _is_prediction(record) else None  # Rejected, which is a wrong answer.
    if isinstance(intent, list) and (several := _strings(intent)):
        return "#".join(several)
    if type(intent) not in (str, int):
        raise BadRecordError('"intent" is not a string. Give its name, or null.')
    return str(intent)


def _is_prediction(record: Record) -> bool:
    return isinstance(record.fields.get("confidence"), int | float)


def _with_tags_found(records: list[Record]) -> list[Record]:
    """The records, with any column that looks like tags as "tags". It is often named `label`."""
    sample = records[:100]
    if has_any(names := names_in(sample), (Column.TAGS, Column.MARKED)):
        return records

    def holds_tags(record: Record, name: str) -> bool:
        words = _strings(record.get(Column.TOKENS) or record.get(Column.TEXT)) or ()
        cells = _strings(record.fields.get(name)) or ()
        return len(cells) == len(words) > 0 and all(map(looks_like_tag, cells))

    for name in sorted(names - {*Column.TEXT.value.split(), "intent"}):
        if 2 * sum(holds_tags(record, name) for record in sample) > len(sample):
            for record in records:
                record.fields["tags"] = record.fields.pop(name, None)
            break
    return records


def _has_a_word_on_each_row(records: Sequence[Record]) -> bool:
    names, texts = names_in(records[:1]), (record.get(Column.TEXT) or "" for record in records)
    if not (
        Column.TAGS.among(names) and all(isinstance(t, str) and len(t.split()) == 1 for t in texts)
    ):
        return False
    ids = {record.get(Column.ID) for record in records}
    return len(ids) < len(records) if Column.ID.among(names) else not Column.INTENT.among(names)


def _joined(records: Sequence[Record]) -> Iterator[Record]:
    """Join rows of one word into utterances, which end at an empty row or at another id."""
    starts = [0]
    for place, (before, record) in enumerate(pairwise(records), 1):
        current = records[starts[-1]].get(Column.ID)
        if record.line > before.line + 1 or record.get(Column.ID) not in (None, "", current):
            starts.append(place)
    for start, end in pairwise([*starts, len(records)]):
        for name, column in (("words", Column.TEXT), ("tags", Column.TAGS)):
            records[start].fields[name] = " ".join(r.get(column) or "" for r in records[start:end])
        yield records[start]


def _strings(value: object) -> list[str] | None:
    if isinstance(value, str):
        return value.split()
    return value if isinstance(value, list) and all(isinstance(v, str) for v in value) else None

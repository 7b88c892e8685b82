"""The exports of doccano, Label Studio and Prodigy, as records with `text` and `entities`."""

from collections.abc import Iterator, Sequence
from typing import Any

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.records import Record

_LIST_NAMES = ("entities", "spans", "label", "labels")
# Label Studio and Prodigy write these, and write no list for a text in which nothing is marked.
_SIGNS_OF_REVIEW = {"annotation_id", "answer"}


def with_entities(records: Sequence[Record], collector: Collector) -> list[Record]:
    """The records, with an annotation tool's spans as entities. Other records are unchanged."""
    kept = list(_accepted(records, collector))
    names = (n for n in _LIST_NAMES if any(_holds_spans(each.fields.get(n)) for each in kept))
    if name := next(names, None):
        for fields in (record.fields for record in kept):
            absent: list[Any] | None = [] if fields.keys() & _SIGNS_OF_REVIEW else None
            fields["entities"] = fields.pop(name, absent)
            if isinstance(fields.get("cats"), list) and fields["cats"]:  # doccano's intents.
                fields.setdefault("intent", fields["cats"])
    return kept


def _accepted(records: Sequence[Record], collector: Collector) -> Iterator[Record]:
    for record in records:
        fields = record.fields
        with collector.at(record.line):
            if "_task_hash" in fields or "spans" in fields:
                if fields.get("answer") in ("reject", "ignore"):
                    collector.repaired("rejected or ignored annotations, left out")
                    continue
            elif isinstance(fields.get("data"), dict) and "annotations" in fields:
                if (flat := _of_label_studio_task(fields, collector)) is None:
                    collector.repaired("tasks with no annotation, left out")
                    continue
                record = Record.of(record.path, record.line, flat)
        yield record


def _of_label_studio_task(task: dict[str, Any], collector: Collector) -> dict[str, Any] | None:
    try:
        done = [each for each in task["annotations"] if not each.get("was_cancelled")]
        if not done:
            return None
        values = [result.get("value", {}) for result in done[0]["result"]]
        entities = [value for value in values if "labels" in value]
        intents = [choice for value in values for choice in value.get("choices", ())]
    except (AttributeError, KeyError, TypeError):
        raise BadRecordError("not a Label Studio task. Export the project as JSON.") from None
    if len(done) > 1:
        collector.repaired("tasks with several annotations, of which the first is read")
    flat = {"id": task.get("id"), **task["data"], "entities": entities}
    return flat | {"intent": intents} if intents else flat


def _holds_spans(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return "start" in first or "start_offset" in first
    return isinstance(first, list) and len(first) > 2 and isinstance(first[0], int)

"""Slots that are marked within the text."""

import json
import re
from collections.abc import Callable
from typing import Any

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.entities import Tagged, read_entities, tag_characters

_MASSIVE = re.compile(r"\[(?P<name>[^\[\]:]+):(?P<text>[^\[\]]*)\]")
_RASA = re.compile(
    r"\[(?P<text>[^\[\]]*)\]"
    r"(?:\((?P<name>[^():\[]+)(?::(?P<value>[^)\[]*))?\)|(?P<json>\{[^{}]*\}|\[\s*\{[^\[\]]*\]))"
)
_OBJECT = re.compile(r"\{[^{}]*\}")
_BROKEN_RASA = re.compile(r"\](?:[({]|\[\s*\{)")

_Labels = list[dict[str, Any]]  # Entities, without their offsets.


def read_massive_markup(marked: str, collector: Collector) -> Tagged:
    """Read slots marked as in MASSIVE and SLURP: `wake me at [time : five am]`."""
    if re.search(r"[\[\]]", _MASSIVE.sub("", marked)):
        raise BadRecordError("a bracket is not part of a slot. Write each as [name : value].")
    return _read(marked, _MASSIVE, _named, str.strip, collector)


def read_rasa_markup(marked: str, collector: Collector) -> Tagged:
    """Read slots marked as in Rasa.

    They are `[NYC](city)`, `[NYC](city:New York)`, `[NYC]{"entity": "city"}`, or a list of objects.
    """
    if _BROKEN_RASA.search(_RASA.sub("", marked)):
        raise BadRecordError("an entity's brackets do not match. Write it as [value](name).")
    return _read(marked, _RASA, _rasa_labels, str, collector)


def _named(slot: re.Match[str]) -> _Labels:
    return [{"entity": slot["name"].strip(), "value": slot.groupdict().get("value")}]


def _rasa_labels(slot: re.Match[str]) -> _Labels:
    if slot["name"]:
        return _named(slot)
    try:
        # Rasa asks for no commas between the objects of a list.
        return [json.loads(each) for each in _OBJECT.findall(slot["json"]) or [slot["json"]]]
    except (RecursionError, ValueError):
        raise BadRecordError(f"{slot['json'][:80]} is not valid JSON. Correct it.") from None


def _read(
    marked: str,
    pattern: re.Pattern[str],
    labels_of: Callable[[re.Match[str]], _Labels],
    text_of: Callable[[str], str],
    collector: Collector,
) -> Tagged:
    parts, found, done, length = [], [], 0, 0
    for slot in pattern.finditer(marked):
        before, text = marked[done : slot.start()], text_of(slot["text"])
        start, length = length + len(before), length + len(before) + len(text)
        found += [label | {"start": start, "end": length} for label in labels_of(slot)]
        parts += [before, text]
        done = slot.end()
    whole = "".join([*parts, marked[done:]])
    return tag_characters(whole, read_entities(found, collector), collector)

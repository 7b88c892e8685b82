"""Slots that are marked within the text."""

import json
import re
from collections.abc import Callable

from fairseq_wlm.formats.labelled.collector import BadRecordError, Collector
from fairseq_wlm.formats.labelled.entities import Tagged, slot_name, tag_characters
from fairseq_wlm.text.iob import Span

_MASSIVE = re.compile(r"\[(?P<name>[^\[\]:]+):(?P<value>[^\[\]]*)\]")
_RASA = re.compile(
    r"\[(?P<value>[^\[\]]*)\]"
    r"(?:\((?P<name>[^():\[]+)(?::[^()\[]*)?\)|(?P<json>\{[^{}]*\}|\[\{[^\[\]]*\}\]))"
)
_BROKEN_RASA = re.compile(r"\][({]")


def read_massive_markup(marked: str, collector: Collector) -> Tagged:
    """`wake me at [time : five am]`, as in MASSIVE and SLURP."""
    if re.search(r"[\[\]]", _MASSIVE.sub("", marked)):
        raise BadRecordError("a bracket is not part of a slot. Write each as [name : value].")
    return _read(marked, _MASSIVE, lambda slot: slot["name"], str.strip, collector)


def read_rasa_markup(marked: str, collector: Collector) -> Tagged:
    """`to [Oslo](city)`, or `to [Oslo]{"entity": "city", "role": "to"}`."""
    if _BROKEN_RASA.search(_RASA.sub("", marked)):
        raise BadRecordError("an entity's brackets do not match. Write it as [value](name).")
    return _read(marked, _RASA, _rasa_name, str, collector)


def _rasa_name(slot: re.Match[str]) -> str:
    if slot["name"]:
        return slot["name"]
    try:
        record = json.loads(slot["json"])
    except (RecursionError, ValueError):
        raise BadRecordError(f"{slot['json'][:80]} is not valid JSON. Correct it.") from None
    if isinstance(record, list) and len(record) > 1:
        raise BadRecordError(f"{slot['value']!r} has several entities. Keep one of them.")
    return slot_name(record[0] if isinstance(record, list) else record)


def _read(
    marked: str,
    pattern: re.Pattern[str],
    name_of: Callable[[re.Match[str]], str],
    value_of: Callable[[str], str],
    collector: Collector,
) -> Tagged:
    parts, found, done, length = [], [], 0, 0
    for slot in pattern.finditer(marked):
        before, value = marked[done : slot.start()], value_of(slot["value"])
        start, length = length + len(before), length + len(before) + len(value)
        found.append(Span(name_of(slot).strip(), start, length))
        parts += [before, value]
        done = slot.end()
    return tag_characters("".join([*parts, marked[done:]]), found, collector)

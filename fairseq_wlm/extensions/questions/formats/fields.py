"""The fields of a question's record, each checked for its type."""

from collections.abc import Mapping
from typing import Any

from fairseq_wlm.formats.columns import column_name
from fairseq_wlm.formats.labelled.collector import BadRecordError

Fields = Mapping[str, Any]


def of_object(value: Any) -> Fields:
    if not isinstance(value, dict):
        raise BadRecordError(f"{value!r:.60} is not a JSON object. Check the file's layout.")
    return {column_name(name): each for name, each in value.items() if each is not None}


def text_in(fields: Fields, *names: str) -> str:
    return _required(fields, names, str, "text")


def list_in(fields: Fields, *names: str) -> list[Any]:
    return _required(fields, names, list, "a list")


def id_in(fields: Fields, *names: str) -> str:
    return next((str(fields[name]).strip() for name in names if name in fields), "")


def as_text(value: Any) -> str:
    """A field's value as text. A few of CMRC's answers are numbers."""
    if type(value) not in (str, int, float):
        raise BadRecordError(f"{value!r:.60} is not text. Give each answer and choice as text.")
    return str(value)


def _required(fields: Fields, names: tuple[str, ...], kind: type, wanted: str) -> Any:
    value = next((fields[name] for name in names if name in fields), None)
    if not isinstance(value, kind):
        raise BadRecordError(f'no "{names[0]}" in {fields!r:.60}. Give it as {wanted}.')
    return value

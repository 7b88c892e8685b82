"""What is known of one slot's values, and the plain form in which users write that down."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import WlmError
from ...text.words import tidy
from .types import TYPES

PATTERN = "pattern"
LONGEST_VALUE = 200  # Characters.
_KEYS = ("values", "closed", "type", PATTERN, "heard")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}

Place = tuple[str | int, ...]  # The keys and positions that lead to a part of the plain form.


@dataclass(frozen=True)
class Catalogue:
    listed: Mapping[str, str] = field(default_factory=dict)  # From each wording to its value.
    seen: Mapping[str, int] = field(default_factory=dict)  # How often training had each wording.
    patterns: Sequence[str] = ()
    closed: bool | None = None  # Whether there are no other values. None leaves it as it was.
    type: str | None = None
    heard: Mapping[str, str] = field(default_factory=dict)  # From a misheard form to a wording.

    @property
    def is_declared(self) -> bool:
        """Whether the user has said anything of the slot, beyond labelling examples."""
        return bool(self.listed or self.patterns or self.closed or self.type or self.heard)

    def __or__(self, later: "Catalogue") -> "Catalogue":
        return Catalogue(
            {**self.listed, **later.listed},
            {**self.seen, **later.seen},
            list(dict.fromkeys((*self.patterns, *later.patterns))),
            self.closed if later.closed is None else later.closed,
            later.type or self.type,
            {**self.heard, **later.heard},
        )


class BadValuesError(WlmError):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(place, problem)
        self.place, self.problem = place, problem

    def __str__(self) -> str:
        return f"values{''.join(f'[{step!r}]' for step in self.place)}: {self.problem}"


def parse_values(given: Any, slots: Collection[str]) -> dict[str, Catalogue]:
    """Catalogues from the plain form. A name stands for that slot in each of its roles too."""
    if not isinstance(given, Mapping):
        raise BadValuesError((), "not a mapping. Write each slot's name, a colon and its values.")
    catalogues: dict[str, Catalogue] = {}
    for name, entry in given.items():
        catalogue = _parse_slot(entry, (name,))
        named = slots_named(str(name), slots)
        if not named and not catalogue.type:
            near = difflib.get_close_matches(str(name), slots, 1)
            remedy = f"Did you mean {near[0]!r}?" if near else "Label it, or give it a type."
            raise BadValuesError((name,), f"no example has a slot {name!r}. {remedy}")
        for slot in named or [str(name)]:
            catalogues[slot] = catalogues.get(slot, Catalogue()) | catalogue
    return catalogues


def slots_named(name: str, slots: Collection[str]) -> list[str]:
    """`city` names `city.to` and `city.from` too."""
    return [slot for slot in slots if name in (slot, slot.partition(".")[0])]


def _parse_slot(entry: Any, place: Place) -> Catalogue:
    if _is_list(entry):
        return Catalogue(_parse_list(entry, place))
    if not isinstance(entry, Mapping):
        raise BadValuesError(place, f"give a list of values, or any of {', '.join(_KEYS)}.")
    _require_keys(entry, _KEYS, place)
    closed = entry.get("closed")
    if closed is not None and (closed := _BOOLEANS.get(str(closed).lower())) is None:
        raise BadValuesError((*place, "closed"), "closed is neither true nor false. Write one.")
    given = entry.get(PATTERN, [])
    patterns = [
        _pattern(each, (*place, PATTERN)) for each in (given if _is_list(given) else [given])
    ]
    kind = str(entry["type"]).lower() if "type" in entry else PATTERN if patterns else None
    if kind not in (None, PATTERN, *TYPES):
        problem = f"there is no type {kind!r}. Choose from {', '.join(TYPES)} and {PATTERN}."
        raise BadValuesError((*place, "type"), problem)
    if (kind == PATTERN) != bool(patterns):
        problem = "a pattern goes with that type alone, as in {type: pattern, pattern: '\\d{5}'}."
        raise BadValuesError((*place, "type"), problem)
    listed = _parse_list(entry.get("values", []), (*place, "values"))
    heard, here = entry.get("heard", {}), (*place, "heard")
    if not isinstance(heard, Mapping):
        raise BadValuesError(here, "not a mapping. Write it as {light rose: light roast}.")
    heard = {_text(form, here): _text(wording, here) for form, wording in heard.items()}
    return Catalogue(listed, {}, patterns, closed, kind, heard)


def _parse_list(entries: Any, place: Place) -> dict[str, str]:
    if not _is_list(entries):
        raise BadValuesError(place, "not a list. Write it as [one, another].")
    listed: dict[str, str] = {}
    folded: dict[str, str] = {}
    for number, entry in enumerate(entries):
        here, synonyms = (*place, number), []
        if isinstance(entry, Mapping):
            _require_keys(entry, ("value", "synonyms"), here)
            synonyms, entry = entry.get("synonyms", []), entry.get("value")
            if not _is_list(synonyms):
                raise BadValuesError((*here, "synonyms"), "not a list. Write it as [one, another].")
        value = _text(entry, here)
        for wording in (value, *(_text(each, (*here, "synonyms")) for each in synonyms)):
            other = folded.setdefault(wording.casefold(), value)
            if other.casefold() != value.casefold():
                problem = f"{wording!r} stands for both {other!r} and {value!r}. Keep one."
                raise BadValuesError(here, problem)
            listed.setdefault(wording, other)
    return listed


def _text(entry: Any, place: Place) -> str:
    if (
        isinstance(entry, bool)
        or not isinstance(entry, str | int | float)
        or not str(entry).strip()
    ):
        raise BadValuesError(place, "no value. Write its words, or {value: ..., synonyms: [...]}.")
    if len(text := tidy(str(entry))) > LONGEST_VALUE:
        raise BadValuesError(place, f"a value is over the limit of {LONGEST_VALUE} characters.")
    return text


def _pattern(entry: Any, place: Place) -> str:
    try:
        return re.compile(entry).pattern
    except (OverflowError, RecursionError, TypeError, re.error) as error:
        problem = f"not a regular expression ({error}). Correct it, and put it in single quotes."
        raise BadValuesError(place, problem) from error


def _require_keys(entry: Mapping[Any, Any], keys: Sequence[str], place: Place) -> None:
    for key in entry:
        if key not in keys:
            raise BadValuesError((*place, key), f"unknown key {key!r}. Use {', '.join(keys)}.")


def _is_list(entry: Any) -> bool:
    return isinstance(entry, list | tuple | set | frozenset)

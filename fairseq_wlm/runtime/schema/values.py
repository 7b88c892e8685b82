"""Slots' values as users write them: in a values file, in Python, or with a request."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    FiniteFloat,
    PlainValidator,
    Tag,
    TypeAdapter,
    model_validator,
)

from ...errors import WlmError
from ...text.words import tidy
from ..values.catalogue import LONGEST_VALUE, PATTERN, Catalogue, slots_named
from ..values.types import AMOUNT_TYPES, CALENDAR_TYPES, TYPES
from .checking import LONG_FORM, SHORT_FORM, Fault, Place, RuleError, checked

_NO_VALUE = "no value. Write its words, or {value: ..., synonyms: [...]}."


class BadValuesError(WlmError):
    """A fault in some values, with its place, from which a file's reader finds the line."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(place, problem)
        self.place, self.problem = place, problem

    def __str__(self) -> str:
        return f"values{''.join(f'[{step!r}]' for step in self.place)}: {self.problem}"


def _wording(given: Any) -> str:
    is_text_or_number = isinstance(given, str | int | float) and not isinstance(given, bool)
    if not is_text_or_number or not str(given).strip():
        raise RuleError(_NO_VALUE)
    if len(text := tidy(str(given))) > LONGEST_VALUE:
        raise RuleError(f"a value is over the limit of {LONGEST_VALUE} characters.")
    return text


def _no_truth_value(given: Any) -> Any:
    if isinstance(given, bool):  # pydantic would take it for 0 or 1.
        raise ValueError(given)
    return given


def _intents(given: Any) -> bool | list[str]:
    # A YAML file's values all arrive as text.
    truth = {"true": True, "yes": True, "false": False, "no": False}.get(str(given).lower())
    names = given if isinstance(given, list) else [given]
    if truth is None and not all(isinstance(each, str) and each for each in names):
        raise RuleError("required is not a list of intents. Write [one, another], or true.")
    return names if truth is None else truth


def _type_name(given: Any) -> str:
    if (name := str(given).lower()) not in (*TYPES, PATTERN):
        raise RuleError(f"there is no type {name!r}. Choose from {', '.join(TYPES)} and {PATTERN}.")
    return name


def _patterns(given: Any) -> list[str]:
    several = given if isinstance(given, list | tuple | set | frozenset) else [given]
    try:
        return [re.compile(each).pattern for each in several]
    except (OverflowError, RecursionError, TypeError, re.error) as error:
        problem = f"not a regular expression ({error}). Correct it, and put it in single quotes."
        raise RuleError(problem) from error


def _form(given: Any) -> str:
    if isinstance(given, str):  # The usual case, and the test for a mapping is slow.
        return SHORT_FORM
    return LONG_FORM if isinstance(given, Mapping | BaseModel) else SHORT_FORM


Wording = Annotated[str, PlainValidator(_wording, json_schema_input_type=str | float)]
TypeName = Annotated[
    str, BeforeValidator(_type_name), Field(json_schema_extra={"enum": [*TYPES, PATTERN]})
]
Preference = Annotated[Literal["past", "future"], BeforeValidator(lambda given: str(given).lower())]
Limit = Annotated[FiniteFloat, BeforeValidator(_no_truth_value)]
Intents = Annotated[
    bool | list[str], PlainValidator(_intents, json_schema_input_type=bool | str | list[str])
]
Patterns = Annotated[list[str], PlainValidator(_patterns, json_schema_input_type=str | list[str])]


class ValueWithSynonyms(BaseModel):
    """A value, and other wordings that stand for it."""

    model_config = ConfigDict(extra="forbid")

    value: Wording
    synonyms: list[Wording] = []


def _by_wording(entries: Sequence[str | ValueWithSynonyms]) -> dict[str, str]:
    """Map each wording to its value. Wordings that differ only in case must have the same one."""
    listed: dict[str, str] = {}
    folded: dict[str, str] = {}
    for position, entry in enumerate(entries):
        value, synonyms = (entry, []) if isinstance(entry, str) else (entry.value, entry.synonyms)
        for wording in (value, *synonyms):
            other = folded.setdefault(wording.casefold(), value)
            if other.casefold() != value.casefold():
                problem = f"{wording!r} stands for both {other!r} and {value!r}. Keep one."
                raise RuleError(problem, position)
            listed.setdefault(wording, other)
    return listed


Value = Annotated[
    Annotated[Wording, Tag(SHORT_FORM)] | Annotated[ValueWithSynonyms, Tag(LONG_FORM)],
    Discriminator(_form),
]
# It is written as a list, and becomes a mapping from each wording to its value.
ValueList = Annotated[list[Value], AfterValidator(_by_wording)]


class SlotDeclaration(BaseModel):
    """What is declared of one slot."""

    model_config = ConfigDict(extra="forbid")

    values: ValueList = Field(default_factory=list)
    closed: bool | None = Field(None, description="Whether the slot has no other values.")
    type: TypeName | None = None
    pattern: Patterns = Field([], description="Regular expressions. A request may bring none.")
    heard: dict[Wording, Wording] = Field({}, description="From a misheard form to a wording.")
    prefer: Preference | None = Field(None, description="Where an incomplete date lies.")
    min: Limit | None = Field(None, description="The least amount that may be acted on.")
    max: Limit | None = Field(None, description="The greatest.")
    required: Intents | None = Field(None, description="The intents that need it, or true.")
    domains: dict[str, list[Wording]] = Field({}, description="More values, by their domain.")

    @model_validator(mode="after")
    def _pattern_goes_with_its_type(self) -> "SlotDeclaration":
        if self.pattern and self.type is None:
            self.type = PATTERN
        if (self.type == PATTERN) != bool(self.pattern):
            example = "{type: pattern, pattern: '\\d{5}'}"
            raise RuleError(f"a pattern goes with that type alone, as in {example}.", "type")
        return self

    @model_validator(mode="after")
    def _options_suit_the_type(self) -> "SlotDeclaration":
        for key, suited in (
            ("prefer", CALENDAR_TYPES),
            ("min", AMOUNT_TYPES),
            ("max", AMOUNT_TYPES),
        ):
            if getattr(self, key) is not None and self.type not in suited:
                names = ", ".join(suited)
                raise RuleError(f"{key} goes with one of the types {names}. Give one.", key)
        if self.min is not None and self.max is not None and self.min > self.max:
            raise RuleError(f"min is {self.min:g}, which is over max. Swap them.", "min")
        return self

    def catalogue(self) -> Catalogue:
        listed: Any = self.values
        domains: dict[str, list[str]] = {}
        for domain, values in self.domains.items():
            for value in values:
                domains.setdefault(listed.get(value, value) if listed else value, []).append(domain)
        return Catalogue(
            listed={value: value for value in domains} | dict(listed),
            domains=domains,
            patterns=self.pattern,
            closed=self.closed,
            type=self.type,
            heard=self.heard,
            prefer=self.prefer,
            minimum=self.min,
            maximum=self.max,
            is_whole=bool(self.closed) and bool({"values", "domains"} & self.model_fields_set),
            required=self.required,
        )


_ListAlone = Annotated[
    ValueList, AfterValidator(lambda listed: SlotDeclaration.model_construct(values=listed))
]
ValuesBySlot = dict[
    Annotated[str, BeforeValidator(str)],
    Annotated[
        Annotated[_ListAlone, Tag(SHORT_FORM)] | Annotated[SlotDeclaration, Tag(LONG_FORM)],
        Discriminator(_form),
    ],
]
_SCHEMA: TypeAdapter[dict[str, Any]] = TypeAdapter(ValuesBySlot)


def parse_values(
    given: Any, slots: Collection[str], intents: Collection[str] = ()
) -> dict[str, Catalogue]:
    """The catalogue of each slot that `given` names. A name stands for each of its roles too."""
    catalogues: dict[str, Catalogue] = {}
    for name, declared in checked(_SCHEMA, given, values_error).items():
        named = slots_named(name, slots)
        if not named and not declared.type:
            near = difflib.get_close_matches(name, slots, 1)
            remedy = f"Did you mean {near[0]!r}?" if near else "Label it, or give it a type."
            raise BadValuesError((name,), f"no example has a slot {name!r}. {remedy}")
        for intent in declared.required if isinstance(declared.required, list) else ():
            if intent not in intents:
                near = difflib.get_close_matches(intent, intents, 1)
                remedy = (
                    f"Did you mean {near[0]!r}?" if near else "Name one that the examples have."
                )
                raise BadValuesError((name, "required"), f"there is no intent {intent!r}. {remedy}")
        for slot in named or [name]:
            catalogues[slot] = catalogues.get(slot, Catalogue()) | declared.catalogue()
    return catalogues


def values_error(fault: Fault) -> BadValuesError:
    return BadValuesError(fault.place, fault.problem or _problem(fault))


def _problem(fault: Fault) -> str:
    """Word a fault that pydantic itself found."""
    slot_keys = ", ".join(SlotDeclaration.model_fields)
    if not fault.place:
        return "not a mapping. Write each slot's name, a colon and its values."
    if len(fault.place) == 1:
        return f"give a list of values, or any of {slot_keys}."
    if fault.kind in ("extra_forbidden", "invalid_key"):
        keys = slot_keys if len(fault.place) == 2 else ", ".join(ValueWithSynonyms.model_fields)
        return f"unknown key {fault.place[-1]!r}. Use {keys}."
    by_key: dict[str | int, str] = {
        "closed": "closed is neither true nor false. Write one.",
        "heard": "not a mapping. Write it as {light rose: light roast}.",
        "domains": "not a mapping. Write it as {lock: [Back door]}.",
        "prefer": "prefer is neither past nor future. Write one.",
        "min": "min is not a number. Write one in digits.",
        "max": "max is not a number. Write one in digits.",
        "value": _NO_VALUE,
    }
    return by_key.get(fault.place[-1], "not a list. Write it as [one, another].")

"""What a recogniser heard of one utterance, as a Python program or an HTTP client gives it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    SkipValidation,
    StrictStr,
    TypeAdapter,
    field_validator,
    model_validator,
)

from ...errors import OverLimitError, WlmError
from ...text.transcript import MOST_HYPOTHESES, Transcript
from ..values.catalogue import PATTERN
from .checking import Fault, RuleError, checked
from .values import ValuesBySlot

# The server's limits, which keep one request from holding up the others.
LONGEST_TEXT = 2_000  # In characters, for each hypothesis.
LONGEST_LIST = 20_000  # In characters, for all the hypotheses.
MOST_SERVED_HYPOTHESES = 100
MOST_SLOTS = 100  # In one request's values.

_PROBLEMS = {
    "text": '"text" is not a string. Give several as "hypotheses".',
    "hypotheses": '"hypotheses" is not a list of strings. Give their texts, the best first.',
    "scores": '"scores" is not a list of numbers. Give one for each hypothesis, or give none.',
    "audio": '"audio" is not a string. Give an audio file in base64.',
    "expect": '"expect" is not a list of slots. Give their names, as in ["payee"].',
    "values": '"values" is not an object. Send {"slot": ["one value", "another"]}.',
}


def _time(given: Any) -> datetime:
    try:
        return datetime.fromisoformat(given.replace("Z", "+00:00"))
    except (AttributeError, ValueError) as error:
        raise RuleError('"now" is not a time. Write it as "2026-03-01T09:30".') from error


Score = Annotated[float, Field(strict=True, allow_inf_nan=False)]
ServedText = Annotated[StrictStr, Field(max_length=LONGEST_TEXT)]
# The labeler checks these, unless it remembers the same ones from an earlier request.
CallValues = Annotated[ValuesBySlot, Field(max_length=MOST_SLOTS), SkipValidation]
Time = Annotated[datetime, PlainValidator(_time, json_schema_input_type=str)]


class NBestList(BaseModel):
    """One text, or a recogniser's hypotheses with any scores."""

    text: StrictStr | None = None
    hypotheses: list[StrictStr] | None = Field(None, max_length=MOST_HYPOTHESES)
    scores: list[Score | None] | None = Field(
        None, description="One for each hypothesis, on any scale."
    )
    expect: StrictStr | list[StrictStr] | None = Field(
        None, description="The slots that the speaker was just asked for."
    )

    @property
    def texts(self) -> list[str]:
        return [self.text or ""] if self.hypotheses is None else self.hypotheses

    @property
    def has_audio(self) -> bool:
        return False

    @model_validator(mode="after")
    def _is_whole(self) -> "NBestList":
        if self.text is None and self.hypotheses is None and not self.has_audio:
            raise RuleError('give either "text" or "hypotheses".')
        if self.scores is not None and len(self.scores) != len(self.texts):
            raise RuleError(
                f'"scores" has a length of {len(self.scores):,}, not {len(self.texts):,}. '
                "Give one for each hypothesis, or give none."
            )
        return self

    def transcript(self) -> Transcript:
        """The list as a transcript of at least one hypothesis. An only one needs no score."""
        scores = self.scores if len(self.texts) > 1 else None
        expect = [self.expect] if isinstance(self.expect, str) else self.expect or ()
        return Transcript(tuple(self.texts) or ("",), scores=scores, expect=tuple(expect))


class Heard(NBestList):
    """One utterance: a text, hypotheses or audio. A null stands for a key that is left out."""

    model_config = ConfigDict(extra="forbid")

    text: ServedText | None = None
    hypotheses: list[ServedText] | None = Field(
        None, max_length=MOST_SERVED_HYPOTHESES, description="The best first."
    )
    audio: StrictStr | None = Field(
        None, description="A WAV, FLAC, Ogg or MP3 file in base64, for a model with a recogniser."
    )
    values: CallValues | None = Field(
        None, description="More values by slot, for this request alone."
    )
    now: Time | None = Field(None, description="What dates and times count from, in ISO 8601.")

    @property
    def has_audio(self) -> bool:
        return self.audio is not None

    @field_validator("values", mode="before")
    @classmethod
    def _are_safe_values(cls, values: Any) -> Any:
        """A string would be read as a file's name, and a regular expression can take hours."""
        if values is None:
            return None
        if not isinstance(values, dict):
            raise RuleError(_PROBLEMS["values"])
        if len(values) > MOST_SLOTS:
            raise _over_limit(len(values), MOST_SLOTS, 'slots in "values"')
        if any(isinstance(each, dict) and PATTERN in each for each in values.values()):
            remedy = "Export the model with it, by --values."
            raise RuleError(f"a request may not bring a pattern. {remedy}")
        return values

    @model_validator(mode="after")
    def _is_one_short_list(self) -> "Heard":
        if self.text is not None and self.hypotheses is not None:
            raise RuleError('give either "text" or "hypotheses".')
        if self.has_audio and (self.text, self.hypotheses) != (None, None):
            raise RuleError('give either "audio" or what was heard in it.')
        if (length := sum(map(len, self.texts))) > LONGEST_LIST:
            raise _over_limit(length, LONGEST_LIST, "characters in all the hypotheses")
        return self


_N_BEST_LIST, _HEARD = TypeAdapter(NBestList), TypeAdapter(Heard)


def parse_n_best_list(given: Mapping[str, Any]) -> Transcript:
    """Check a Python program's record. Keys that are not ours, such as an id, are ignored."""
    return checked(_N_BEST_LIST, given, _request_error).transcript()


def parse_body(given: Mapping[str, Any]) -> Heard:
    """Check the body of `POST /predict`."""
    return checked(_HEARD, given, _request_error)


def _request_error(fault: Fault) -> WlmError:
    key, *within = fault.place or ("",)
    if fault.problem:
        return WlmError(fault.problem)
    if fault.kind == "extra_forbidden":
        return WlmError(f"unknown key {key!r:.60}. Use {', '.join(Heard.model_fields)}.")
    if fault.kind == "string_too_long":
        return _over_limit(len(fault.given), fault.context["max_length"], "characters in a text")
    if fault.kind == "too_long":
        return _over_limit(fault.context["actual_length"], fault.context["max_length"], str(key))
    if key == "hypotheses" and within:
        item = f"hypothesis {int(within[0]) + 1}, {fault.given!r:.60},"
        return WlmError(f"{item} is not text. Give each as a string.")
    if key == "scores" and within:
        return WlmError("some hypothesis lacks a finite score. Give each a number, or null.")
    return WlmError(_PROBLEMS[str(key)])


def _over_limit(amount: int | None, limit: int, unit: str) -> OverLimitError:
    """pydantic gives no `amount` for a generator, which it stops reading at the limit."""
    found = f", at {amount:,}" if amount else ""
    return OverLimitError(f"the input is over the limit of {limit:,} {unit}{found}. Give fewer.")

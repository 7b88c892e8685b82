"""The answer to one utterance, from `wlm predict`, Python and the server alike.

These are plain dicts, so that an answer costs no validation. A field's docstring is its
description in OpenAPI.
"""

from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict  # pydantic refuses typing's before 3.12.

MatchKind = Literal["exact", "synonym", "sound", "type", "pattern", "fixed", "none"]
DoubtReason = Literal[
    "unlisted", "ambiguous", "missing", "unread", "out_of_range", "exception", "unsure"
]
RejectionReason = Literal["out_of_scope", "negated", "cancelled", "question"]
Decision = Literal["act", "ask", "reject"]


class Slot(TypedDict):
    """A slot that the utterance fills."""

    name: str
    value: str
    """The characters of the text from start to end."""
    start: int
    end: int
    resolved: NotRequired[str | float | bool | list[Any] | dict[str, Any]]
    """Its listed or typed value, or else its words."""
    match: NotRequired[MatchKind]
    """How the words came to that value."""
    confidence: NotRequired[float]
    hypothesis: NotRequired[int]
    """The hypothesis that the offsets are in, from 0."""


class Doubt(TypedDict):
    """Something to ask the speaker, before acting."""

    reason: DoubtReason
    slot: str | None
    """Null if it is the intent that is unsure, or if the words are no slot's."""
    words: str
    """What was heard. It is empty for a slot that is missing."""
    options: list[str | float | dict[str, Any]]
    """Values or intents to offer, the likeliest first."""


class SpokenRequest(TypedDict):
    """One of the requests that an utterance makes."""

    intent: str | None
    confidence: float | None
    """The intent's probability."""
    slots: list[Slot]
    excluded: list[Slot]
    """The values that the speaker ruled out."""
    decision: Decision
    """Whether this one could be acted on alone."""
    doubts: list[Doubt]
    request_confidence: float
    requires_context: NotRequired[dict[str, list[str] | None]]
    """Of templates: the `domain`s that the device must have, and any slot that the caller adds."""


class ExplainedReading(TypedDict):
    """One way to understand what was heard."""

    hypothesis: int
    slots: list[dict[str, Any]]
    probability: float
    """That of all the readings that give these values."""
    score: float
    features: dict[str, float]
    """What each adds to the score."""


class Explanation(TypedDict):
    readings: list[ExplainedReading]
    """The likeliest first."""
    confidence: dict[str, float]
    """What each feature adds to the log-odds that the first is right."""


class RankedIntent(TypedDict):
    name: str
    confidence: float


class Answer(TypedDict):
    """What was understood."""

    text: str
    intent: str | None
    """Null if its confidence is under the threshold."""
    confidence: float | None
    """The intent's probability."""
    words: list[str]
    tags: list[str] | None
    """An IOB tag for each word."""
    slots: list[Slot]
    excluded: NotRequired[list[Slot]]
    """The values that the speaker ruled out."""
    requests: NotRequired[list[SpokenRequest]]
    """Each request, in order. The intent and slots above are the first one's."""
    decision: NotRequired[Decision]
    """Whether to act on all the requests, to ask about the doubts, or to reject the utterance."""
    doubts: NotRequired[list[Doubt]]
    reason: NotRequired[RejectionReason | None]
    """Why it is rejected, if it is."""
    intent_ranking: NotRequired[list[RankedIntent]]
    request_confidence: NotRequired[float]
    """The probability that the intent and all the values are right."""
    out_of_scope: NotRequired[bool]
    """Whether it is rejected. The other fields then give the nearest."""
    hypothesis: NotRequired[int]
    """Which of several hypotheses the text is, from 0."""
    transcript: NotRequired[str]
    """What was heard in a recording. It is the text."""
    explanation: NotRequired[Explanation]
    second: NotRequired[list[str]]
    """The words of a pair's other sentence."""
    score: NotRequired[float]
    """The output of a model that scores sentences."""
    label: NotRequired[str | None]
    """A sentence task's class, under the name that CLUE's submissions give it."""

"""The answer to one utterance, from `wlm predict`, Python and the server alike.

These are plain dicts, so that an answer costs no validation. A field's docstring is its
description in OpenAPI.
"""

from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict  # pydantic refuses typing's before 3.12.

MatchKind = Literal["exact", "synonym", "sound", "type", "pattern", "none"]
DoubtReason = Literal["unlisted", "ambiguous", "missing", "unread", "out_of_range", "unsure"]
Decision = Literal["act", "ask", "reject"]


class Slot(TypedDict):
    """A slot that the utterance fills."""

    name: str
    value: str
    """The characters of the text from start to end."""
    start: int
    end: int
    resolved: NotRequired[str | float | dict[str, Any]]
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
    """Null if it is the intent that is unsure."""
    words: str
    """What was heard. It is empty for a slot that is missing."""
    options: list[str | float | dict[str, Any]]
    """Values or intents to offer, the likeliest first."""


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
    decision: NotRequired[Decision]
    """Whether to act on the request, to ask about its doubts, or to reject it as out of scope."""
    doubts: NotRequired[list[Doubt]]
    intent_ranking: NotRequired[list[RankedIntent]]
    request_confidence: NotRequired[float]
    """The probability that the intent and all the values are right."""
    out_of_scope: NotRequired[bool]
    """Whether it is none of the known requests. The other fields then give the nearest."""
    hypothesis: NotRequired[int]
    """Which of several hypotheses the text is, from 0."""
    explanation: NotRequired[Explanation]
    second: NotRequired[list[str]]
    """The words of a pair's other sentence."""
    score: NotRequired[float]
    """The output of a model that scores sentences."""
    label: NotRequired[str | None]
    """A sentence task's class, under the name that CLUE's submissions give it."""

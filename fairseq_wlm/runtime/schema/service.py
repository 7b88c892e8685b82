"""The server's other bodies: Rasa's message and answer, a failure, and the health check."""

from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from .request import ServedText


class RasaMessage(TypedDict):
    """A message from a Rasa client. Other keys, such as `message_id`, are ignored."""

    text: ServedText


class RasaIntent(TypedDict):
    name: str | None
    confidence: float


class RasaEntity(TypedDict):
    entity: str
    role: NotRequired[str]
    start: int
    end: int
    value: str | float | dict[str, str | None]
    confidence_entity: float
    extractor: str
    processors: NotRequired[list[str]]
    text: NotRequired[str]
    """A typed entity's words."""
    confidence: NotRequired[float]
    additional_info: NotRequired[dict[str, Any]]
    """A typed entity's value and unit."""


class RasaAnswer(TypedDict):
    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[RasaEntity]
    response_selector: NotRequired[dict[str, Any]]
    """Each retrieval intent's `response` and `ranking`."""


class Failure(TypedDict):
    """The body of an error on any route, in Rasa's shape."""

    status: Literal["failure"]
    reason: str
    message: str
    """The cause, and the remedy."""
    code: int


class Health(TypedDict):
    status: Literal["ok"]

"""The server's other bodies: Rasa's, a failure, the health check and the model's overview."""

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
    value: Any
    confidence_entity: NotRequired[float]
    extractor: str
    processors: NotRequired[list[str]]
    text: NotRequired[str]
    """A typed entity's words."""
    confidence: NotRequired[float]
    additional_info: NotRequired[dict[str, Any]]
    """A typed entity's value, as Duckling gives it."""


class RasaAnswer(TypedDict):
    text: str
    intent: RasaIntent
    intent_ranking: list[RasaIntent]
    entities: list[RasaEntity]
    response_selector: dict[str, Any]
    """`all_retrieval_intents`, and the `response` and `ranking` of each that is ranked."""


class RasaVersion(TypedDict):
    version: str
    minimum_compatible_version: str


class RasaStatus(TypedDict):
    model_file: str
    model_id: str
    """It changes at each start of the server."""
    num_active_training_jobs: int


class KnownIntent(TypedDict):
    name: str
    slots: list[str]
    examples: list[str]


class Overview(TypedDict):
    """What the model understands."""

    name: str
    language: str
    intents: list[KnownIntent]


class Failure(TypedDict):
    """The body of an error on any route, in Rasa's shape."""

    status: Literal["failure"]
    reason: str
    message: str
    """The cause, and the remedy."""
    code: int


class Health(TypedDict):
    status: Literal["ok"]

"""The service's OpenAPI description. Its bodies are generated from the schema."""

from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from ...version import __version__
from ..schema.answer import Answer
from ..schema.request import Heard
from ..schema.service import (
    Failure,
    Health,
    Overview,
    RasaAnswer,
    RasaMessage,
    RasaStatus,
    RasaVersion,
)
from .bodies import LARGEST_AUDIO, LARGEST_BODY

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_FAILURES = {
    "400": "The body is not JSON.",
    "401": "The token is missing or wrong.",
    "403": "On loopback, the Host or the Origin is another site's.",
    "413": f"The body is over {LARGEST_BODY:,} bytes, or it holds too much text or audio.",
    "422": "A key is missing, unknown or of the wrong type.",
}


@cache
def describe_service(needs_token: bool, listens: bool = False) -> Json:
    security: list[Json] = [{"bearer": []}, {"query": []}] if needs_token else []

    def post(name: str, summary: str, takes: type, gives: type) -> Json:
        failures = {code: _body(Failure, cause) for code, cause in _FAILURES.items()}
        operation = {
            "operationId": name,
            "summary": summary,
            "security": security,
            "requestBody": _body(takes, "One utterance.") | {"required": True},
            "responses": {"200": _body(gives, "What was understood."), **failures},
        }
        return {"post": operation}

    def get(name: str, summary: str, gives: type, is_guarded: bool = False) -> Json:
        operation = {"operationId": name, "responses": {"200": _body(gives, summary)}}
        return {"get": operation | {"security": security if is_guarded else []}}

    predict = post("predict", "From what was heard to a request", Heard, Answer)
    if listens:
        summary = f"A WAV, FLAC, Ogg or MP3 file of at most {LARGEST_AUDIO:,} bytes."
        predict["post"]["requestBody"]["content"]["audio/*"] = {"schema": {"description": summary}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "wlm", "version": __version__},
        "paths": {
            "/predict": predict,
            "/model/parse": post("parse", "The same, as Rasa has it", RasaMessage, RasaAnswer),
            "/model": get("model", "What it understands.", Overview, is_guarded=True),
            "/status": get("status", "The model, as Rasa has it.", RasaStatus, is_guarded=True),
            "/version": get("version", "That of Rasa's API.", RasaVersion),
            "/health": get("health", "It is serving.", Health),
        },
        "components": {
            "schemas": _schemas(),
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "query": {"type": "apiKey", "in": "query", "name": "token"},
            },
        },
    }


def _schemas() -> Json:
    bodies: TypeAdapter[Any] = TypeAdapter(
        tuple[
            Heard,
            Answer,
            RasaMessage,
            RasaAnswer,
            RasaStatus,
            RasaVersion,
            Overview,
            Health,
            Failure,
        ],
        config=ConfigDict(use_attribute_docstrings=True),
    )
    return bodies.json_schema(ref_template=_REFERENCE)["$defs"]


def _body(schema: type, description: str) -> Json:
    content = {"application/json": {"schema": {"$ref": _REFERENCE.format(model=schema.__name__)}}}
    return {"description": description, "content": content}

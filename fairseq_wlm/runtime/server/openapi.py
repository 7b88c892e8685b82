"""The service's OpenAPI description."""

from typing import Any

from ...version import __version__
from .bodies import LARGEST_BODY, LONGEST_TEXT, MOST_HYPOTHESES

Schema = dict[str, Any]


def _field(kinds: str, description: str = "", **rules: Any) -> Schema:
    """`kinds` are JSON's types, with spaces between."""
    return {"type": kinds.split(), **({"description": description} if description else {}), **rules}


def _object(required: str, **fields: Schema) -> Schema:
    return {"type": "object", "required": required.split(), "properties": fields}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


_STRING, _INTEGER, _NUMBER = _field("string"), _field("integer"), _field("number")
_TEXT = _field("string", maxLength=LONGEST_TEXT)
_INTENT = _object("name confidence", name=_field("string null"), confidence=_NUMBER)
_SCHEMAS = {
    "Heard": _object(
        "",
        text=_TEXT,
        hypotheses=_field("array", "The best first.", items=_TEXT, maxItems=MOST_HYPOTHESES),
        scores=_field("array", "One for each hypothesis. Higher is better.", items=_NUMBER),
        values=_field("object", "More values by slot, for this request alone."),
        now=_field("string", "What dates and times count from, in ISO 8601."),
    )
    | {
        "oneOf": [{"required": ["text"]}, {"required": ["hypotheses"]}],
        "additionalProperties": False,
    },
    "Answer": _object(
        "text intent confidence words tags slots",
        text=_STRING,
        intent=_field("string null", "Null if its confidence is under the server's threshold."),
        confidence=_field("number null", "The intent's probability."),
        words=_list(_STRING),
        tags=_field("array null", "An IOB tag for each word.", items=_STRING),
        slots=_list(
            _object(
                "name value start end",
                name=_STRING,
                value=_field("string", "The characters of the text from start to end."),
                start=_INTEGER,
                end=_INTEGER,
                resolved=_field("string number object", "Its listed or typed value, or its words."),
                match={"enum": ["exact", "synonym", "sound", "type", "pattern", "none"]},
                confidence=_NUMBER,
                hypothesis=_INTEGER,
            )
        ),
        intent_ranking=_list(_INTENT),
        request_confidence=_field("number", "The probability that intent and values are right."),
        out_of_scope=_field("boolean", "Whether it is none of the known requests."),
        hypothesis=_field("integer", "Which one the text is, from 0."),
        second=_field("array", "The words of a pair's other sentence.", items=_STRING),
        score=_field("number", "From a model that scores sentences."),
    ),
    "RasaMessage": _object("text", text=_TEXT),
    "RasaAnswer": _object(
        "text intent intent_ranking entities",
        text=_STRING,
        intent=_INTENT,
        intent_ranking=_list(_INTENT),
        entities=_list(
            _object(
                "entity start end value extractor",
                entity=_STRING,
                role=_STRING,
                start=_INTEGER,
                end=_INTEGER,
                value=_field("string number"),
                confidence_entity=_NUMBER,
                extractor=_STRING,
                processors=_list(_STRING),
                text=_field("string", "A typed entity's words."),
                confidence=_NUMBER,
                additional_info=_field("object", "A typed entity's value and unit."),
            )
        ),
        response_selector=_field("object", "Each retrieval intent's `response` and `ranking`."),
    ),
    "Health": _object("status", status={"const": "ok"}),
    "Failure": _object(
        "status reason message code",
        status={"const": "failure"},
        reason=_STRING,
        message=_field("string", "The cause, and the remedy."),
        code=_INTEGER,
    ),
}
_FAILURES = {
    "400": "The body is not JSON.",
    "401": "The token is missing or wrong.",
    "413": f"The body is over {LARGEST_BODY:,} bytes, or it holds too much text.",
    "422": "A key is missing, unknown or of the wrong type.",
}


def describe_service(needs_token: bool) -> dict[str, Any]:
    security: list[Schema] = [{"bearer": []}, {"query": []}] if needs_token else []

    def post(name: str, summary: str, takes: str, gives: str) -> Schema:
        failures = {code: _body("Failure", cause) for code, cause in _FAILURES.items()}
        operation = {
            "operationId": name,
            "summary": summary,
            "security": security,
            "requestBody": _body(takes, "One utterance.") | {"required": True},
            "responses": {"200": _body(gives, "What was understood."), **failures},
        }
        return {"post": operation}

    health = {"operationId": "health", "responses": {"200": _body("Health", "It is serving.")}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "wlm", "version": __version__},
        "paths": {
            "/predict": post("predict", "From what was heard to a request", "Heard", "Answer"),
            "/model/parse": post("parse", "The same, as Rasa has it", "RasaMessage", "RasaAnswer"),
            "/health": {"get": health},
        },
        "components": {
            "schemas": _SCHEMAS,
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "query": {"type": "apiKey", "in": "query", "name": "token"},
            },
        },
    }


def _body(schema: str, description: str) -> Schema:
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    return {"description": description, "content": content}

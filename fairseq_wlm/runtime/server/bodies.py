"""What a client may send. The limits keep one request from holding up the others."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...errors import WlmError
from ...text.transcript import Transcript
from ..arguments import require_transcript
from ..values.catalogue import PATTERN

LARGEST_BODY = 256 * 1024  # In bytes.
LONGEST_TEXT = 2_000  # In characters, for each hypothesis.
MOST_HYPOTHESES = 100
LONGEST_LIST = 20_000  # In characters, for all the hypotheses.
MOST_SLOTS = 100  # In one request's values.
MOST_SECONDS = 3  # Of processor time. A long run of numbers is slow to search for typed values.
_KEYS = ("text", "hypotheses", "scores", "values", "now")


class Query(NamedTuple):
    heard: Transcript
    values: Mapping[str, Any] | None = None
    now: datetime | None = None


async def read_object(request: Request) -> dict[str, Any]:
    too_large = HTTPException(413, f"the body is over the limit of {LARGEST_BODY:,} bytes. Cut it.")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise too_large
    try:
        given = json.loads(body)
        # JSON can spell half a character, or NaN, and neither could be sent back.
        json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
    except (RecursionError, ValueError) as error:
        raise HTTPException(400, f"the body is not valid JSON: {error}.") from error
    if not isinstance(given, dict):
        raise WlmError('the body is not an object. Send {"text": "..."}.')
    return given


def query_of(body: Mapping[str, Any]) -> Query:
    """For `/predict`. A null stands for a key that is left out."""
    if unknown := [key for key in body if key not in _KEYS]:
        raise WlmError(f"unknown key {unknown[0]!r:.60}. Use {', '.join(_KEYS)}.")
    text, hypotheses, scores, values, now = map(body.get, _KEYS)
    if (text is None) == (hypotheses is None):
        raise WlmError('give either "text" or "hypotheses".')
    if text is not None and not isinstance(text, str):
        raise WlmError('"text" is not a string. Give several as "hypotheses".')
    listed = [text] if hypotheses is None else hypotheses
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise WlmError('"hypotheses" is not a list of strings. Give their texts, the best first.')
    is_list = isinstance(scores, list) and all(type(each) in (int, float) for each in scores)
    if scores is not None and not (is_list and len(scores or ()) == len(listed)):
        raise WlmError(
            '"scores" is not a list of numbers, one for each hypothesis. Give all or none.'
        )
    _require_no_patterns(values)
    _require_within_limits(listed, len(values or ()))
    return Query(require_transcript({"hypotheses": listed, "scores": scores}), values, _time(now))


def rasa_query_of(body: Mapping[str, Any]) -> Query:
    """Rasa ignores other keys, such as `message_id`."""
    if not isinstance(body.get("text"), str):
        raise WlmError('"text" is missing, or is not a string. Send {"text": "..."}.')
    return query_of({"text": body["text"]})


def _require_within_limits(texts: list[str], slots: int) -> None:
    for amount, limit, unit in (
        (len(texts), MOST_HYPOTHESES, "hypotheses"),
        (max(map(len, texts), default=0), LONGEST_TEXT, "characters in a text"),
        (sum(map(len, texts)), LONGEST_LIST, "characters in all the hypotheses"),
        (slots, MOST_SLOTS, 'slots in "values"'),
    ):
        if amount > limit:
            raise HTTPException(413, f"the limit is {limit:,} {unit}, not {amount:,}. Send fewer.")


def _require_no_patterns(values: Any) -> None:
    """A regular expression can take hours to match."""
    if not isinstance(values, dict | None):  # The toolkit's labeler would take a string for a path.
        raise WlmError('"values" is not an object. Send {"slot": ["one value", "another"]}.')
    if any(isinstance(each, dict) and PATTERN in each for each in (values or {}).values()):
        raise WlmError("a request may not bring a pattern. Export the model with it, by --values.")


def _time(given: Any) -> datetime | None:
    try:
        return None if given is None else datetime.fromisoformat(given.replace("Z", "+00:00"))
    except (AttributeError, ValueError) as error:
        raise WlmError('"now" is not a time. Write it as "2026-03-01T09:30".') from error

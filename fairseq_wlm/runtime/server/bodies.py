"""Read a request's body, within a limit, as a JSON object."""

import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...errors import OverLimitError, WlmError

LARGEST_BODY = 256 * 1024  # In bytes.


async def read_object(request: Request) -> dict[str, Any]:
    too_large = OverLimitError(f"the body is over the limit of {LARGEST_BODY:,} bytes. Cut it.")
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

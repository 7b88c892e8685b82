"""Read a request's body, within a limit: a JSON object, or a recording."""

import base64
import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...errors import OverLimitError, WlmError

LARGEST_BODY = 256 * 1024  # In bytes, without any audio.
LARGEST_AUDIO = 12 * 1024 * 1024  # 30 seconds of stereo at 48 kHz, in floats.
AUDIO = "audio"


def is_audio(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("audio/")


async def read_bytes(request: Request, limit: int) -> bytes:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise _too_large(limit)
    return bytes(body)


async def read_object(request: Request, takes_audio: bool = False) -> dict[str, Any]:
    """A JSON object. If it `takes_audio`, that key's base64 does not count towards the limit."""
    body = await read_bytes(request, LARGEST_BODY + takes_audio * LARGEST_AUDIO)
    try:
        given = json.loads(body)
        # JSON can spell half a character, or NaN, and neither could be sent back.
        json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
    except (RecursionError, ValueError) as error:
        hint = " Send a recording as Content-Type: audio/wav." if takes_audio else ""
        raise HTTPException(400, f"the body is not valid JSON: {error}.{hint}") from error
    if not isinstance(given, dict):
        raise WlmError('the body is not an object. Send {"text": "..."}.')
    audio = given.get(AUDIO)
    if len(body) - (len(audio) if isinstance(audio, str) else 0) > LARGEST_BODY:
        raise _too_large(LARGEST_BODY)
    return given


def from_base64(audio: str) -> bytes:
    try:
        return base64.b64decode("".join(audio.split()), validate=True)
    except ValueError as error:
        raise WlmError(f'"{AUDIO}" is not base64. Give an audio file\'s bytes so.') from error


def _too_large(limit: int) -> OverLimitError:
    return OverLimitError(f"the body is over the limit of {limit:,} bytes. Cut it.")

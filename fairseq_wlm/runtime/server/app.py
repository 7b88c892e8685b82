"""The routes, the token, and the shape of an error."""

import asyncio
import json
import logging
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from ...errors import OverLimitError, WlmError
from ..deadline import time_limit
from ..labeler import Labeler
from ..schema.answer import Answer
from ..schema.request import Heard, parse_body
from ..schema.service import Failure, Health
from .bodies import AUDIO, LARGEST_AUDIO, from_base64, is_audio, read_bytes, read_object
from .openapi import describe_service
from .rasa import as_rasa, heard_in_message

logger = logging.getLogger(__name__)

MOST_SECONDS = 3  # Of processor time. A long run of numbers is slow to search for typed values.
_PAGE = Path(__file__).with_name("page.html")
_PAGE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "connect-src 'self'; img-src data:"
)


def create_app(
    labeler: Labeler,
    token: str | None = None,
    reject_below: float | None = None,
    logs_utterances: bool = False,
) -> Starlette:
    labeler.predict("", reject_below)  # Refuses a threshold that does not suit the model.
    for resolver in labeler.resolvers.values():
        if resolver.is_declared:
            _ = resolver.indexes  # Now, since a long list would use up its first request's time.
    types = {name: each.type for name, each in labeler.domain.catalogues.items()}
    listens = labeler.listener is not None
    if labeler.listener:
        labeler.listener.classes(labeler.domain, values={})
    # One thread, since a labeler's caches have no locks. `/health` still answers meanwhile.
    worker = ThreadPoolExecutor(1)

    def understand(heard: Heard, audio: bytes | None) -> Answer:
        transcript = heard.transcript()
        if audio is not None:  # The limit on its length bounds the time for this.
            transcript = replace(labeler.hear(audio, heard.values), expect=transcript.expect)
        with time_limit(MOST_SECONDS):
            answer = labeler.predict(
                transcript, reject_below=reject_below, values=heard.values, now=heard.now
            )
        if logs_utterances:
            texts = heard.texts if audio is None else transcript.hypotheses
            logger.info("%s", json.dumps({"heard": texts, "answer": answer}))
        return answer

    async def in_turn(heard: Heard, audio: bytes | None = None) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(worker, understand, heard, audio)

    async def predict(request: Request) -> Response:
        _require_token(request, token)
        if is_audio(request):
            recording = await read_bytes(request, LARGEST_AUDIO)
            return JSONResponse(await in_turn(parse_body({AUDIO: ""}), recording))
        heard = parse_body(await read_object(request, takes_audio=listens))
        audio = None if heard.audio is None else from_base64(heard.audio)
        return JSONResponse(await in_turn(heard, audio))

    async def parse(request: Request) -> Response:
        body = await read_object(request)
        _require_token(request, token, body.get("token"))
        answer = await in_turn(heard_in_message(body))
        return JSONResponse(as_rasa(answer, types, reject_below or 0))

    async def health(request: Request) -> Response:
        return JSONResponse(Health(status="ok"))

    async def openapi(request: Request) -> Response:
        return JSONResponse(describe_service(needs_token=token is not None, listens=listens))

    async def page(request: Request) -> Response:
        return FileResponse(_PAGE, headers={"Content-Security-Policy": _PAGE_POLICY})

    routes = [
        Route("/predict", predict, methods=["POST"]),
        Route("/model/parse", parse, methods=["POST"]),
        Route("/health", health),
        Route("/openapi.json", openapi),
        Route("/", page),
    ]
    errors = dict.fromkeys((HTTPException, WlmError, ClientDisconnect, Exception), _failure)
    return Starlette(routes=routes, exception_handlers=errors)


def _require_token(request: Request, token: str | None, in_body: object = None) -> None:
    """Check the token. Rasa's clients send it as `?token=`, and its interpreter in the body."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    as_rasa_does = request.query_params.get("token", in_body if isinstance(in_body, str) else "")
    given = bearer if scheme.lower() == "bearer" else as_rasa_does
    if token is not None and not secrets.compare_digest(given.encode(), token.encode()):
        problem = "the token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})


async def _failure(request: Request, error: Exception) -> Response:
    """The response to any error, on any route."""
    code, message, headers = 500, "the server failed. Its log has the cause.", None
    if isinstance(error, HTTPException):
        code, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, WlmError):
        code, message = 413 if isinstance(error, OverLimitError) else 422, str(error)
    elif isinstance(error, ClientDisconnect):
        code, message = 400, "the body ended early."
    reason = HTTPStatus(code).phrase.replace(" ", "")
    body = Failure(status="failure", reason=reason, message=message, code=code)
    return JSONResponse(body, code, headers)

"""The routes of the HTTP service, and the shape of an error."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from datetime import datetime
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import Lifespan

from ...errors import OverLimitError, WlmError
from ..schema.answer import Answer
from ..schema.request import Heard, parse_body
from ..schema.service import Failure, Health, RasaStatus
from . import rasa
from .bodies import AUDIO, LARGEST_AUDIO, from_base64, is_audio, read_bytes, read_object
from .guards import require_own_name, require_token
from .openapi import describe_service
from .overview import overview_of
from .service import Service

_PAGE = Path(__file__).with_name("page.html")
_PAGE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "connect-src 'self'; img-src data:"
)
_Handler = Callable[[Request], Awaitable[Response]]


def create_app(
    service: Service,
    token: str | None = None,
    other_hosts: Collection[str] | None = None,
    model_id: str = "",
    lifespan: Lifespan[Starlette] | None = None,
) -> Starlette:
    """With `other_hosts`, it answers only under those names and the loopback address's own."""
    labeler = service.labeler
    listens = labeler.listener is not None
    overview = cache(partial(overview_of, labeler, service.name))

    async def predict(request: Request) -> Response:
        require_token(request, token)
        audio: bytes | None
        if is_audio(request):
            heard, audio = parse_body({AUDIO: ""}), await read_bytes(request, LARGEST_AUDIO)
        else:
            heard = parse_body(await read_object(request, takes_audio=listens))
            audio = None if heard.audio is None else from_base64(heard.audio)
        return JSONResponse(await _while_connected(request, service, heard, audio))

    async def parse(request: Request) -> Response:
        body = await read_object(request)
        require_token(request, token, body.get("token"))
        heard = rasa.heard_in_message(body)
        if payload := rasa.as_payload(body["text"]):
            return JSONResponse(payload)
        heard.now = now = datetime.now()
        answer = await _while_connected(request, service, heard)
        return JSONResponse(rasa.as_rasa(answer, labeler.domain, service.reject_below or 0, now))

    async def model(request: Request) -> Response:
        require_token(request, token)
        return JSONResponse(await service.in_turn(overview))

    async def status(request: Request) -> Response:
        require_token(request, token)
        own = RasaStatus(model_file=service.name, model_id=model_id, num_active_training_jobs=0)
        return JSONResponse(own)

    async def version(request: Request) -> Response:
        return JSONResponse(rasa.VERSION)

    async def health(request: Request) -> Response:
        return JSONResponse(Health(status="ok"))

    async def openapi(request: Request) -> Response:
        return JSONResponse(describe_service(needs_token=token is not None, listens=listens))

    async def page(request: Request) -> Response:
        return FileResponse(_PAGE, headers={"Content-Security-Policy": _PAGE_POLICY})

    def route(path: str, handler: _Handler, method: str = "GET") -> Route:
        async def guarded(request: Request) -> Response:
            if other_hosts is not None:
                require_own_name(request, other_hosts)
            return await handler(request)

        return Route(path, guarded, methods=[method])

    routes = [
        route("/predict", predict, "POST"),
        route("/model/parse", parse, "POST"),
        route("/model", model),
        route("/status", status),
        route("/version", version),
        route("/health", health),
        route("/openapi.json", openapi),
        route("/", page),
    ]
    errors = dict.fromkeys((HTTPException, WlmError, ClientDisconnect, Exception), _failure)
    return Starlette(routes=routes, exception_handlers=errors, lifespan=lifespan)


async def _while_connected(
    request: Request, service: Service, heard: Heard, audio: bytes | None = None
) -> Answer:
    """The answer, unless the client leaves first. Its work would then only hold up the others."""
    work = asyncio.ensure_future(service.understand(heard, audio))
    leaving = asyncio.ensure_future(request.receive())  # The body is read, so nothing else comes.
    try:
        await asyncio.wait((work, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        work.cancel()
        leaving.cancel()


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

"""What keeps a client from misusing the server: a token, its own names, and a limit on stalling."""

import asyncio
import ipaddress
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

import h11
from starlette.exceptions import HTTPException
from starlette.requests import Request
from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE = 10  # Seconds for a request to arrive, and one more for each `_SLOWEST_RATE` bytes of it.
_SLOWEST_RATE = 50_000


def require_token(request: Request, token: str | None, in_body: object = None) -> None:
    """Check the token. Rasa's clients send it as `?token=`, and its interpreter in the body."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    as_rasa_does = request.query_params.get("token", in_body if isinstance(in_body, str) else "")
    given = bearer if scheme.lower() == "bearer" else as_rasa_does
    if token is not None and not secrets.compare_digest(given.encode(), token.encode()):
        problem = "the token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})


def require_own_name(request: Request, others: Collection[str]) -> None:
    """Refuse a web page's request to a server on loopback.

    Any page may post to it, and one whose name is rebound to 127.0.0.1 could read the answers too.
    """
    host, origin = request.headers.get("host", "localhost"), request.headers.get("origin")
    name = name_in(f"//{host}")
    if name not in others and not _is_loopback(name):
        raise HTTPException(403, "the Host is not this machine. Behind a proxy, add --allow-host.")
    if origin not in (None, f"http://{host}") and name_in(origin or "") not in others:
        raise HTTPException(403, "the Origin is another site. If it is yours, add --allow-host.")


def name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


class ImpatientProtocol(H11Protocol):
    """uvicorn times out only between requests, and would wait for ever within one."""

    _due: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_for_more(received=0)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._wait_for_more(len(data))

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._due:
            self._due.cancel()

    def _wait_for_more(self, received: int) -> None:
        earlier, self._due = self._due, None
        if earlier:
            earlier.cancel()
        if self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            due = earlier.when() if earlier else self.loop.time() + PATIENCE
            self._due = self.loop.call_at(due + received / _SLOWEST_RATE, self.transport.abort)

"""Listen until told to stop. This is also `wlm-serve`, the command of the wlm-runtime wheel."""

import argparse
import asyncio
import ipaddress
import logging
import os
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import WlmError
from ...version import __version__
from ..limits import LIMITS
from ..stored.names import model_name

if TYPE_CHECKING:
    from ..labeler import Labeler

logger = logging.getLogger(__name__)

HOST, PORT, TOKEN_VARIABLE = "127.0.0.1", 5005, "WLM_TOKEN"
HELP = {
    "host": "The address to listen on. 0.0.0.0 is all of them.",
    "port": "0 takes any that is free.",
    "token": f"Require it of clients. {TOKEN_VARIABLE} does so without showing it to ps.",
    "reject_below": f"Act on no request that is less likely. Default: {LIMITS.act_from}.",
    "log_utterances": "Log what was heard, and each answer.",
    "wyoming": "Also speak the Wyoming protocol on this port, for Home Assistant.",
    "allow_host": "On loopback, also answer under this name, such as a proxy's. Repeatable.",
}
_GRACE = 10  # Seconds for requests in progress to end.


def serve(
    labeler: "Labeler",
    path: Path,
    host: str = HOST,
    port: int = PORT,
    token: str | None = None,
    reject_below: float | None = None,
    log_utterances: bool = False,
    wyoming: int | None = None,
    allow_host: Sequence[str] | None = None,
) -> None:
    import uvicorn

    from .app import create_app
    from .guards import ImpatientProtocol, name_in
    from .service import Service

    token = os.environ.get(TOKEN_VARIABLE) if token is None else token
    if token is not None and not (token and all("!" <= each <= "~" for each in token)):
        raise WlmError("the token is empty, or has spaces or other than ASCII. Choose another.")
    if wyoming is not None and not find_spec("wyoming"):
        raise WlmError('--wyoming is not installed. Run `pip install "./MODEL[serve,wyoming]"`.')
    if wyoming is not None and (labeler.labels.is_sentence_task or not labeler.labels.intents):
        raise WlmError("--wyoming needs a model of intents. Leave it out.")
    service = Service(labeler, model_name(path), reject_below, log_utterances)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        other = None if wyoming is None else stack.enter_context(_listen(host, wyoming))
        is_local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        names = {name_in(f"//{each}") for each in allow_host or ()} - {""}
        config = uvicorn.Config(
            create_app(service, token, other_hosts=names if is_local else None),
            http=ImpatientProtocol,
            log_config=None,
            access_log=False,  # It would show a token that is sent as Rasa's clients send it.
            ws="none",
            timeout_graceful_shutdown=_GRACE,
        )
        server = uvicorn.Server(config)
        for each in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again once it has stopped.
            signal.signal(each, lambda *_: setattr(server, "should_exit", True))
        if not is_local and token is None:
            logger.warning("anyone who can reach %s may use the model. Set a token.", host)
        elif not is_local and other:
            logger.warning("Wyoming has no token. Let only Home Assistant reach port %d.", wyoming)
        logger.info("Serving on http://%s", _address(listener))

        async def run() -> None:
            if other:
                from .home_assistant import protocol_for

                loop = asyncio.get_running_loop()
                await loop.create_server(partial(protocol_for, service), sock=other)
                logger.info("Wyoming is on tcp://%s", _address(other))
            await server.serve([listener])

        asyncio.run(run())


def _address(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise WlmError(
            f"cannot listen on {host!r}, port {port}: {error}. Give another --host or --port."
        ) from error
    # Connections inherit it. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def main() -> None:
    parser = argparse.ArgumentParser("wlm-serve", description="Answer requests over HTTP.")
    parser.add_argument("folder", metavar="MODEL", help="The export's folder.")
    parser.add_argument("--version", action="version", version=f"wlm-runtime {__version__}")
    parser.add_argument("--host", default=HOST, help=f"{HELP['host']} Default: {HOST}.")
    parser.add_argument("--port", type=int, default=PORT, help=f"{HELP['port']} Default: {PORT}.")
    parser.add_argument("--token", help=HELP["token"])
    parser.add_argument("--reject-below", type=float, metavar="P", help=HELP["reject_below"])
    parser.add_argument("--log-utterances", action="store_true", help=HELP["log_utterances"])
    parser.add_argument("--wyoming", type=int, metavar="PORT", help=HELP["wyoming"])
    parser.add_argument("--allow-host", action="append", metavar="NAME", help=HELP["allow_host"])
    options = vars(parser.parse_args())
    folder = options.pop("folder")
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        sys.exit('error: the server is not installed. Run `pip install "./MODEL[serve]"`.')
    logging.basicConfig(format="%(message)s")
    logging.getLogger(__name__.partition(".")[0]).setLevel(logging.INFO)

    from ..labeler import Labeler
    from ..stored.export import load

    try:
        if not isinstance(labeler := load(folder), Labeler):
            raise WlmError(f"{folder} is a corrector alone. Export a labeler with it, to serve.")
        serve(labeler, Path(folder), **options)
    except WlmError as error:
        sys.exit(f"error: {error}")

"""Listen until told to stop. This is also `wlm-serve`, the command of the wlm-runtime wheel."""

import argparse
import ipaddress
import logging
import os
import signal
import socket
import sys
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import WlmError
from ...version import __version__
from ..limits import LIMITS
from ..stored.names import model_name

if TYPE_CHECKING:
    from uvicorn import Config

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
    "workers": "Processes that answer, each with a copy of the model. 0 is one for each core.",
}
_GRACE = 10  # Seconds for requests in progress to end.
_PATIENCE_WITH_WORKER = 20  # Seconds. One that is still importing torch is not stuck.


def serve(
    load: Callable[[], "Labeler"],
    path: Path,
    host: str = HOST,
    port: int = PORT,
    token: str | None = None,
    reject_below: float | None = None,
    log_utterances: bool = False,
    wyoming: int | None = None,
    allow_host: Sequence[str] | None = None,
    workers: int = 1,
) -> None:
    """Serve the model at `path`. Each worker calls `load`, so it must survive pickling."""
    import uvicorn

    from ..cores import count_workers
    from .guards import ImpatientProtocol, name_in
    from .worker import Worker

    token = os.environ.get(TOKEN_VARIABLE) if token is None else token
    if token is not None and not (token and all("!" <= each <= "~" for each in token)):
        raise WlmError("the token is empty, or has spaces or other than ASCII. Choose another.")
    if wyoming is not None and not find_spec("wyoming"):
        raise WlmError('--wyoming is not installed. Run `pip install "./MODEL[serve,wyoming]"`.')
    workers = count_workers(workers)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        other = None if wyoming is None else stack.enter_context(_listen(host, wyoming))
        is_local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        names = {name_in(f"//{each}") for each in allow_host or ()} - {""}
        worker = Worker(
            load=load,
            name=model_name(path),
            model_id=uuid.uuid4().hex,
            reject_below=reject_below,
            logs_utterances=log_utterances,
            token=token,
            other_hosts=names if is_local else None,
            wyoming=other,
        )
        app: Any = worker.app()  # With several workers too, so that a mistake is reported once.
        if workers > 1:
            app = worker.app_in_new_process
        config = uvicorn.Config(
            app,
            factory=workers > 1,
            workers=workers,
            http=ImpatientProtocol,
            log_config=None,
            access_log=False,  # It would show a token that is sent as Rasa's clients send it.
            ws="none",
            timeout_graceful_shutdown=_GRACE,
            timeout_worker_healthcheck=_PATIENCE_WITH_WORKER,
        )
        run = _in_one_process(config, listener) if workers == 1 else _in_several(config, listener)
        if not is_local and token is None:
            logger.warning("anyone who can reach %s may use the model. Set a token.", host)
        elif not is_local and other:
            logger.warning("Wyoming has no token. Let only Home Assistant reach port %d.", wyoming)
        logger.info("Serving on http://%s", _address(listener))
        if other:
            logger.info("Wyoming is on tcp://%s", _address(other))
        run()


def _in_one_process(config: "Config", listener: socket.socket) -> Callable[[], None]:
    """The function that serves. From now on, a signal ends it cleanly."""
    from uvicorn import Server

    server = Server(config)
    for each in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again once it has stopped.
        signal.signal(each, lambda *_: setattr(server, "should_exit", True))
    return partial(server.run, [listener])


def _in_several(config: "Config", listener: socket.socket) -> Callable[[], None]:
    """The same, by uvicorn's supervisor, which replaces a worker that dies."""
    from uvicorn.config import STARTUP_FAILURE

    from .worker import Supervisor

    supervisor = Supervisor(config, [listener])

    def run() -> None:
        supervisor.run()
        if any(each.exitcode == STARTUP_FAILURE for each in supervisor.processes):
            raise WlmError("a worker could not start, as it says above.")

    return run


def _load_labeler(folder: str) -> "Labeler":
    from ..labeler import Labeler
    from ..stored.export import load

    if not isinstance(labeler := load(folder), Labeler):
        raise WlmError(f"{folder} is a corrector alone. Export a labeler with it, to serve.")
    return labeler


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
    parser.add_argument(
        "--workers", type=int, nargs="?", const=0, default=1, metavar="N", help=HELP["workers"]
    )
    options = vars(parser.parse_args())
    folder = options.pop("folder")
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        sys.exit('error: the server is not installed. Run `pip install "./MODEL[serve]"`.')
    from .worker import log_to_standard_error

    log_to_standard_error()
    try:
        serve(partial(_load_labeler, folder), Path(folder), **options)
    except WlmError as error:
        sys.exit(f"error: {error}")

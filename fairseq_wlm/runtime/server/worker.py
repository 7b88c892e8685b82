"""One process of the server. uvicorn sends a `Worker` to each process that it starts."""

import asyncio
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from starlette.applications import Starlette
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from ...errors import WlmError
from ..cores import end_with_parent
from ..labeler import Labeler
from .app import create_app
from .service import Service

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Worker:
    load: Callable[[], Labeler]
    name: str
    model_id: str  # The same in every process, since Rasa's clients watch it for a change.
    reject_below: float | None
    logs_utterances: bool
    token: str | None
    other_hosts: Collection[str] | None
    wyoming: socket.socket | None

    def app(self) -> Starlette:
        labeler = self.load()
        if self.wyoming and (labeler.labels.is_sentence_task or not labeler.labels.intents):
            raise WlmError("--wyoming needs a model of intents. Leave it out.")
        service = Service(labeler, self.name, self.reject_below, self.logs_utterances)
        return create_app(
            service,
            token=self.token,
            other_hosts=self.other_hosts,
            model_id=self.model_id,
            lifespan=partial(self._with_wyoming, service),
        )

    def app_in_new_process(self) -> Starlette:
        """The same, where logging is not set up, and uvicorn would start a failed worker again."""
        log_to_standard_error()
        end_with_parent()  # Or it would keep the port, if the supervisor were killed.
        try:
            return self.app()
        except WlmError as error:
            logger.error("error: %s", error)
            sys.exit(STARTUP_FAILURE)

    @asynccontextmanager
    async def _with_wyoming(self, service: Service, app: Starlette) -> AsyncIterator[None]:
        if self.wyoming:
            from .home_assistant import protocol_for

            loop = asyncio.get_running_loop()
            await loop.create_server(partial(protocol_for, service), sock=self.wyoming)
        yield


class Supervisor(Multiprocess):
    def init_processes(self) -> None:
        """Start them deaf to Ctrl-C. uvicorn would wait for one that it ended while importing."""
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            super().init_processes()
        finally:
            signal.signal(signal.SIGINT, handler)


def log_to_standard_error() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger(__name__.partition(".")[0]).setLevel(logging.INFO)

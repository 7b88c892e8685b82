"""One labeler, answering every protocol's requests in turn."""

import asyncio
import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from ..deadline import time_limit
from ..labeler import Labeler
from ..schema.answer import Answer
from ..schema.request import Heard

logger = logging.getLogger(__name__)

MOST_SECONDS = 3  # Of processor time. A long run of numbers is slow to search for typed values.
_Result = TypeVar("_Result")


class Service:
    def __init__(
        self,
        labeler: Labeler,
        name: str = "model",
        reject_below: float | None = None,
        logs_utterances: bool = False,
    ) -> None:
        self.labeler, self.name, self.reject_below = labeler, name, reject_below
        self._logs_utterances = logs_utterances
        labeler.predict("", reject_below)  # Refuses a threshold that does not suit the model.
        for resolver in labeler.resolvers.values():
            for index in resolver.indexes if resolver.is_declared else ():
                index.prepare()  # Now, since a long list would use up a request's time.
        if labeler.listener:
            labeler.listener.classes(labeler.domain, values={})
        # One thread, since a labeler's caches have no locks. `/health` still answers meanwhile.
        self._worker = ThreadPoolExecutor(1)

    async def understand(self, heard: Heard, audio: bytes | None = None) -> Answer:
        """The answer. Cancelling it drops the work, even if that has begun."""
        dropped = threading.Event()
        try:
            return await self.in_turn(lambda: self._understand(heard, audio, dropped))
        finally:
            dropped.set()

    async def transcribe(self, audio: bytes) -> str:
        """The words of a recording, for a client that will not see any doubts about them."""
        return await self.in_turn(lambda: self._transcribe(audio))

    async def in_turn(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    def _understand(self, heard: Heard, audio: bytes | None, dropped: threading.Event) -> Answer:
        transcript = heard.transcript()
        if audio is not None:  # The limit on its length bounds the time for this.
            transcript = replace(self.labeler.hear(audio, heard.values), expect=transcript.expect)
        with time_limit(MOST_SECONDS, dropped):
            answer = self.labeler.predict(
                transcript, reject_below=self.reject_below, values=heard.values, now=heard.now
            )
        if self._logs_utterances:
            texts = heard.texts if audio is None else transcript.hypotheses
            logger.info("%s", json.dumps({"heard": texts, "answer": answer}))
        return answer

    def _transcribe(self, audio: bytes) -> str:
        """The guided search's text only if it can be acted on, since it may have been invented."""
        heard = self.labeler.hear(audio)
        assert heard.search is not None
        with time_limit(MOST_SECONDS):
            answer = self.labeler.predict(heard, reject_below=self.reject_below)
        return answer["text"] if answer["decision"] == "act" else heard.search.unguided

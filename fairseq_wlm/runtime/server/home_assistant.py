"""The Wyoming protocol, by which Home Assistant asks for an intent, or for a recording's words."""

import asyncio
import io
import wave
from contextlib import closing, suppress
from typing import Any

from wyoming import info
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.intent import Entity, Intent, IntentsStart, IntentsStop, NotRecognized, Recognize
from wyoming.ping import Ping, Pong

from ...errors import OverLimitError, WlmError
from ...text.words import UNKNOWN_LANGUAGE
from ...version import __version__
from ..schema.answer import Answer, SpokenRequest
from ..schema.request import parse_body
from .bodies import LARGEST_AUDIO
from .service import Service

_PATIENCE = 60  # Seconds for the next event.
# Home Assistant says these aloud. It has no way to take a reply to them.
_NOT_UNDERSTOOD = "Sorry, I am not sure what you meant."
_NOTHING_DONE = "I have done nothing."
_WHERE = "Please say it again, with the {}."


class BoundedReader(asyncio.StreamReader):
    """An event says how long it is, and the `wyoming` package would wait for any length."""

    async def readexactly(self, n: int) -> bytes:
        if n > LARGEST_AUDIO:
            raise OverLimitError(f"an event is over the limit of {LARGEST_AUDIO:,} bytes. Cut it.")
        return await super().readexactly(n)


def protocol_for(service: Service) -> asyncio.Protocol:
    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, EOFError, asyncio.TimeoutError):
            await _Connection(service, writer).run(reader)

    return asyncio.StreamReaderProtocol(BoundedReader(), converse)


class _Connection:
    def __init__(self, service: Service, writer: asyncio.StreamWriter) -> None:
        self._service, self._writer = service, writer
        self._samples, self._format = bytearray(), (1, 2, 16_000)

    async def run(self, reader: asyncio.StreamReader) -> None:
        try:
            while event := await asyncio.wait_for(async_read_event(reader), _PATIENCE):
                for reply in await self._replies(event):
                    await async_write_event(reply.event(), self._writer)
        except WlmError as error:
            await async_write_event(Error(text=str(error)).event(), self._writer)
        except (AssertionError, AttributeError, KeyError, TypeError, wave.Error) as error:
            problem = f"an event is not as the Wyoming protocol has it: {error!r}."
            await async_write_event(Error(text=problem).event(), self._writer)

    async def _replies(self, event: Event) -> list[Eventable]:
        if info.Describe.is_type(event.type):
            return [_description(self._service)]
        if Ping.is_type(event.type):
            return [Pong(text=Ping.from_event(event).text)]
        # Home Assistant sends a transcript, where other clients ask to recognise.
        if Transcript.is_type(event.type) or Recognize.is_type(event.type):
            context = event.data.get("context") or {}
            heard = parse_body({"text": event.data["text"], "values": context.get("values")})
            answer = await self._service.understand(heard)
            return replies_to(answer, context, self._service.labeler.domain.language)
        if AudioStart.is_type(event.type):
            self._samples.clear()
        elif AudioChunk.is_type(event.type):
            chunk = AudioChunk.from_event(event)
            self._samples += chunk.audio
            self._format = chunk.channels, chunk.width, chunk.rate
            if len(self._samples) > LARGEST_AUDIO:
                raise OverLimitError(f"the audio is over the limit of {LARGEST_AUDIO:,} bytes.")
        elif AudioStop.is_type(event.type):
            return [Transcript(text=await self._service.transcribe(self._recording()))]
        return []

    def _recording(self) -> bytes:
        file = io.BytesIO()
        with wave.open(file, "wb") as sound:
            sound.setparams((*self._format, 0, "NONE", ""))
            sound.writeframes(self._samples)
        self._samples.clear()
        return file.getvalue()


def replies_to(answer: Answer, context: dict[str, Any], language: str) -> list[Eventable]:
    """An intent for each request, or none at all: Home Assistant acts on whatever it gets."""
    requests = answer.get("requests", [])
    needed = (
        name for e in requests for name, own in e.get("requires_context", {}).items() if not own
    )
    # With no area, `turn off the lights` would reach the whole house.
    lacking = [name for name in needed if not context.get(name)]
    if answer.get("decision") != "act" or lacking:
        text = (
            _NOTHING_DONE if answer.get("reason") in ("negated", "cancelled") else _NOT_UNDERSTOOD
        )
        text = _WHERE.format(lacking[0]) if lacking and answer["decision"] == "act" else text
        return [NotRecognized(text=text if language.startswith("en") else None)]
    intents: list[Eventable] = [_intent(each, context) for each in requests]
    return [IntentsStart(), *intents, IntentsStop()] if intents[1:] else intents


def _intent(request: SpokenRequest, context: dict[str, Any]) -> Intent:
    entities = [Entity(each["name"], each["resolved"]) for each in request["slots"]]
    # Given the domains that the words are for, Home Assistant refuses a device of any other.
    for name, allowed in request.get("requires_context", {}).items():
        if all(each.name != name for each in entities):
            entities.append(Entity(name, allowed or context[name]))
    return Intent(name=request["intent"] or "", entities=entities)


def _description(service: Service) -> info.Info:
    language = service.labeler.domain.language
    languages = [] if language == UNKNOWN_LANGUAGE else [language.replace("_", "-")]
    about: dict[str, Any] = {
        "attribution": info.Attribution(name="fairseq_wlm", url=""),
        "installed": True,
        "description": None,
        "version": __version__,
    }
    model = {"name": service.name, "languages": languages, **about}
    speech = [info.AsrProgram(name="wlm", models=[info.AsrModel(**model)], **about)]
    return info.Info(
        intent=[info.IntentProgram(name="wlm", models=[info.IntentModel(**model)], **about)],
        asr=speech if service.labeler.listener else [],
    )

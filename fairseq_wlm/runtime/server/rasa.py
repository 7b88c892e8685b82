"""Rasa 3's `POST /model/parse`: its message as our request, and our answer in its shape."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from ...errors import WlmError
from ...text.request import means_out_of_scope
from ..decoding.domain import Domain
from ..predictions import MOST_RANKED
from ..schema.answer import Answer, Slot
from ..schema.request import Heard, parse_body
from ..schema.service import RasaAnswer, RasaEntity, RasaIntent, RasaVersion
from ..values import types
from ..values.catalogue import Catalogue
from . import duckling

FALLBACK = "nlu_fallback"
# That of the Rasa whose routes these are, which is what its clients check.
VERSION = RasaVersion(version="3.6.0", minimum_compatible_version="3.0.0")
_EXTRACTOR = "wlm"
_DATE, _PERIOD = "time:date", "time:period"  # The slots that `fit` adds for Duckling's `time`.
_PAYLOAD = re.compile(r"/(?P<intent>[^{@]+)(?:@(?P<confidence>\d*\.?\d+))?\s*(?P<entities>\{.*\})?")


def heard_in_message(message: Mapping[str, Any]) -> Heard:
    if not isinstance(message.get("text"), str):
        raise WlmError('"text" is missing, or is not a string. Send {"text": "..."}.')
    return parse_body({"text": message["text"]})


def as_payload(text: str) -> RasaAnswer | None:
    """The answer for a button's `/intent{"entity": "value"}`, which Rasa leaves to its NLU server.

    One that is malformed is a fallback: as text, it might be taken for some other request.
    """
    if not (text := text.strip()).startswith("/"):
        return None
    intent, entities = RasaIntent(name=FALLBACK, confidence=0.0), []
    with suppress(RecursionError, ValueError):
        if (found := _PAYLOAD.fullmatch(text)) and len(found["intent"].split()) == 1:
            given = json.loads(found["entities"] or "{}")
            json.dumps(given, ensure_ascii=False, allow_nan=False).encode()  # It is sent back.
            start, end = found.span("entities")
            entities = [
                RasaEntity(entity=name, start=start, end=end, value=value, extractor=_EXTRACTOR)
                for name, values in given.items()
                for value in (values if isinstance(values, list) else [values])
            ]
            confidence = min(float(found["confidence"] or 1), 1)
            intent = RasaIntent(name=found["intent"].strip(), confidence=confidence)
    return _answer(text, [intent], entities, known_intents=[intent["name"] or ""])


def as_rasa(answer: Answer, domain: Domain, threshold: float, now: datetime) -> RasaAnswer:
    """The answer in Rasa's shape. As there, the confidence of a fallback is the `threshold`."""
    ranking: list[Any] = list(answer.get("intent_ranking", ()))
    if not ranking and answer["intent"]:
        ranking = [{"name": answer["intent"], "confidence": answer["confidence"]}]
    # A project's own intent for "none of these" has rules that wait for its name.
    is_rejected = answer.get("out_of_scope") and not means_out_of_scope(answer["intent"])
    # A slot that is only missing is left to Rasa's forms.
    doubts = [each for each in answer.get("doubts", ()) if each["reason"] != "missing"]
    is_unsure = answer["confidence"] is not None and answer["intent"] is None
    if is_rejected or is_unsure or doubts:
        ranking = [{"name": FALLBACK, "confidence": threshold}, *ranking][:MOST_RANKED]
    # A form fills its slots from the entities whatever the intent, as from `not fifty dollars`.
    is_unmeant = answer.get("reason") in ("negated", "cancelled", "question")
    is_unmeant |= any(each["slot"] is None and each["reason"] == "unread" for each in doubts)
    entities = [] if is_unmeant else _entities(answer, domain, now)
    return _answer(answer["text"], ranking, entities, known_intents=list(domain.examples))


def _answer(
    text: str, ranking: list[Any], entities: list[RasaEntity], known_intents: list[str]
) -> RasaAnswer:
    intents, selectors = _split_retrieval_intents(ranking)
    retrieved = sorted({*selectors, *(e.partition("/")[0] for e in known_intents if "/" in e)})
    return RasaAnswer(
        text=text,
        intent=intents[0] if intents else {"name": None, "confidence": 0.0},
        intent_ranking=intents,
        entities=entities,
        response_selector={"all_retrieval_intents": retrieved, **selectors},
    )


def _split_retrieval_intents(ranking: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """The intents and the response selectors. For `faq/hours`, Rasa's rules wait for `faq`."""
    intents: dict[str, Any] = {}
    selectors: dict[str, Any] = {}
    for each in ranking:
        name, _, key = each["name"].partition("/")
        intents.setdefault(name, each | {"name": name})
        if key:
            ranked = {"intent_response_key": each["name"], "confidence": each["confidence"]}
            response = ranked | {"utter_action": f"utter_{each['name']}"}
            selector = selectors.setdefault(name, {"response": response, "ranking": []})
            selector["ranking"].append(ranked)
    return list(intents.values()), selectors


def _entities(answer: Answer, domain: Domain, now: datetime) -> list[RasaEntity]:
    if _PERIOD in domain.catalogues:
        answer = {**answer, "slots": _with_hours(answer, domain.language, now)}
    catalogues = [domain.catalogues.get(each["name"], Catalogue()) for each in answer["slots"]]
    typed = zip(answer["slots"], catalogues, strict=True)
    kinds = [own.type if slot["match"] == "type" else None for slot, own in typed]
    day = _day_in(answer, kinds, domain.language, now) if {"time", "period"} & {*kinds} else None
    entities = [_entity(*each, day, now) for each in zip(answer["slots"], catalogues, strict=True)]
    if kinds.count("date") == kinds.count("time") == 1:
        dated, timed = (entities[kinds.index(kind)] for kind in ("date", "time"))
        if dated["entity"] == timed["entity"]:  # To Duckling, `tomorrow at five` is one time.
            start, end = min(dated["start"], timed["start"]), max(dated["end"], timed["end"])
            timed.update({"start": start, "end": end, "text": answer["text"][start:end]})
            entities.remove(dated)
    return entities


def _with_hours(answer: Answer, language: str, now: datetime) -> list[Slot]:
    """The slots, with any stretch of hours as one period, where they have only its day or an end.

    To Duckling, `tomorrow morning` and `friday from 2 to 4 pm` are intervals.
    """
    slots, text = answer["slots"], answer["text"]
    periods = types.Reader(text.split(), now, language, kinds=["period"]).find("period")
    if len(periods) != 1 or not isinstance(value := periods[0].value, dict):
        return slots
    if not any(":" in str(edge) for edge in value.values()):
        return slots
    words = list(re.finditer(r"\S+", text))[periods[0].start : periods[0].end]
    start, end = words[0].start(), words[-1].end()
    kept = [e for e in slots if e["name"] != _DATE and not (start < e["end"] and e["start"] < end)]
    whole = Slot(name=_PERIOD, value=text[start:end], start=start, end=end, resolved=value)
    return [*kept, {**whole, "match": "type", "confidence": 1.0}]


def _day_in(answer: Answer, kinds: list[str | None], language: str, now: datetime) -> date | None:
    """The one date that the sentence names, whether or not a slot takes it."""
    slots = zip(answer["slots"], kinds, strict=True)
    days: list[Any] = [slot["resolved"] for slot, kind in slots if kind == "date"]
    days = days or [e.value for e in types.Reader(answer["words"], now, language).find("date")]
    return date.fromisoformat(str(days[0])) if len(days) == 1 and days[0] else None


def _entity(slot: Slot, catalogue: Catalogue, day: date | None, now: datetime) -> RasaEntity:
    name = catalogue.entity or slot["name"].partition(".")[0]
    entity = RasaEntity(
        entity=name,
        start=slot["start"],
        end=slot["end"],
        value=slot["resolved"],
        confidence_entity=slot["confidence"],
        extractor=_EXTRACTOR,
    )
    if slot["name"].startswith(f"{name}."):
        entity["role"] = slot["name"].removeprefix(f"{name}.")
    if slot["match"] == "type":
        info = duckling.info_for(catalogue.type or "number", slot["resolved"], day, now)
        entity["value"], entity["additional_info"] = duckling.value_in(info), info
        entity["text"], entity["confidence"] = slot["value"], slot["confidence"]
    elif slot["resolved"] != slot["value"]:
        entity["processors"] = [slot["match"]]
    return entity

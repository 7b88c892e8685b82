"""Rasa 3's `POST /model/parse`: its message as our request, and our answer in its shape."""

from collections.abc import Mapping
from typing import Any

from ...errors import WlmError
from ...text.request import means_out_of_scope
from ..predictions import MOST_RANKED
from ..schema.answer import Answer, Slot
from ..schema.request import Heard, parse_body
from ..schema.service import RasaAnswer, RasaEntity

FALLBACK = "nlu_fallback"
_EXTRACTOR = "wlm"
_UNITS = {"duration": "second"}


def heard_in_message(message: Mapping[str, Any]) -> Heard:
    if not isinstance(message.get("text"), str):
        raise WlmError('"text" is missing, or is not a string. Send {"text": "..."}.')
    return parse_body({"text": message["text"]})


def as_rasa(answer: Answer, types: dict[str, str | None], threshold: float) -> RasaAnswer:
    """The answer in Rasa's shape, given each slot's type.

    As in Rasa, the confidence of a fallback is the `threshold`.
    """
    ranking: list[Any] = list(answer.get("intent_ranking", ()))
    if not ranking and answer["intent"]:
        ranking = [{"name": answer["intent"], "confidence": answer["confidence"]}]
    # A project's own intent for "none of these" has rules that wait for its name.
    is_rejected = answer.get("out_of_scope") and not means_out_of_scope(answer["intent"])
    # A slot that is only missing is left to Rasa's forms.
    is_in_doubt = any(each["reason"] != "missing" for each in answer.get("doubts", ()))
    is_unsure = answer["confidence"] is not None and answer["intent"] is None
    if is_rejected or is_unsure or is_in_doubt:
        ranking = [{"name": FALLBACK, "confidence": threshold}, *ranking][:MOST_RANKED]
    intents, selectors = _split_retrieval_intents(ranking)
    parsed = RasaAnswer(
        text=answer["text"],
        intent=intents[0] if intents else {"name": None, "confidence": 0.0},
        intent_ranking=intents,
        entities=[_entity(slot, types.get(slot["name"])) for slot in answer["slots"]],
    )
    if selectors:
        parsed["response_selector"] = selectors
    return parsed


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


def _entity(slot: Slot, kind: str | None) -> RasaEntity:
    name, _, role = slot["name"].partition(".")
    value: Any = slot["resolved"]
    entity = RasaEntity(
        entity=name,
        start=slot["start"],
        end=slot["end"],
        value=value,
        confidence_entity=slot["confidence"],
        extractor=_EXTRACTOR,
    )
    if role:
        entity["role"] = role
    if slot["match"] == "type":  # As Duckling gives it.
        unit = _UNITS.get(kind or "")
        if kind == "money":
            value, unit = value.values()
        entity["value"] = value
        entity["text"] = slot["value"]
        entity["confidence"] = slot["confidence"]
        entity["additional_info"] = {"type": "value", "value": value}
        if kind == "period":
            edges = {edge: {"value": at} for edge, at in value.items() if at}
            entity["additional_info"] = {"type": "interval", **edges}
        if unit:
            entity["additional_info"]["unit"] = unit
    elif value != slot["value"]:
        entity["processors"] = [slot["match"]]
    return entity

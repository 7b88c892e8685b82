"""An answer in the shape of Rasa 3's `POST /model/parse`."""

from typing import Any

from ...text.request import means_out_of_scope
from ..predictions import MOST_RANKED, Prediction, Slot

FALLBACK = "nlu_fallback"
_EXTRACTOR = "wlm"
_UNITS = {"duration": "second"}


def as_rasa(answer: Prediction, types: dict[str, str | None], threshold: float) -> dict[str, Any]:
    """`types` are the slots'. As in Rasa, a fallback's confidence is the `threshold`."""
    ranking: list[Any] = list(answer.get("intent_ranking", ()))
    if not ranking and answer["intent"]:
        ranking = [{"name": answer["intent"], "confidence": answer["confidence"]}]
    # A project's own intent for "none of these" has rules that wait for its name.
    is_strange = answer.get("out_of_scope") and not means_out_of_scope(answer["intent"])
    if is_strange or (answer["confidence"] is not None and answer["intent"] is None):
        ranking = [{"name": FALLBACK, "confidence": threshold}, *ranking][:MOST_RANKED]
    intents, selectors = _part_retrieval_intents(ranking)
    return {
        "text": answer["text"],
        "intent": intents[0] if intents else {"name": None, "confidence": 0.0},
        "intent_ranking": intents,
        "entities": [_entity(slot, types.get(slot["name"])) for slot in answer["slots"]],
        **({"response_selector": selectors} if selectors else {}),
    }


def _part_retrieval_intents(ranking: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """For `faq/hours`, Rasa's rules wait for `faq`, and its response selector has the rest."""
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


def _entity(slot: Slot, kind: str | None) -> dict[str, Any]:
    name, _, role = slot["name"].partition(".")
    value = slot["resolved"]
    entity = {
        "entity": name,
        "start": slot["start"],
        "end": slot["end"],
        "value": value,
        "confidence_entity": slot["confidence"],
        "extractor": _EXTRACTOR,
        **({"role": role} if role else {}),
    }
    if slot["match"] == "type":  # As Duckling gives it.
        amount, unit = (
            value.values() if isinstance(value, dict) else (value, _UNITS.get(kind or ""))
        )
        details = {"type": "value", "value": amount, **({"unit": unit} if unit else {})}
        own = {"text": slot["value"], "confidence": slot["confidence"], "additional_info": details}
        return entity | own | {"value": amount}
    return entity | ({"processors": [slot["match"]]} if value != slot["value"] else {})

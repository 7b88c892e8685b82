"""An answer in the shape of Rasa 3's `POST /model/parse`."""

from typing import Any

from fairseq_wlm.runtime.predictions import MOST_RANKED, Prediction, Slot
from fairseq_wlm.text.request import means_out_of_scope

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
    return {
        "text": answer["text"],
        "intent": ranking[0] if ranking else {"name": None, "confidence": 0.0},
        "intent_ranking": ranking,
        "entities": [_entity(slot, types.get(slot["name"])) for slot in answer["slots"]],
    }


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

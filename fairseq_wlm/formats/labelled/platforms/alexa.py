"""An Alexa skill's interaction model, such as `en-US.json`."""

import re

from fairseq_wlm.formats.labelled.platforms.building import OUT_OF_SCOPE, Builder
from fairseq_wlm.formats.labelled.platforms.files import Files

FALLBACK = "AMAZON.FallbackIntent"


def recognises(files: Files) -> bool:
    return files.has_keys("languageModel", "invocationName")


def read(files: Files, builder: Builder) -> None:
    content = files.read()
    content = content.get("interactionModel", content)
    model = content["languageModel"]
    if locale := re.fullmatch(r"[a-z]{2}-[A-Z]{2}", files.last_read.stem):
        builder.set_language(locale[0])
    for kind in model.get("types", ()):
        names = (each["name"] for each in kind["values"])
        # To Alexa, a list gives only samples of a slot's values.
        builder.add_list(kind["name"], ((e["value"], e.get("synonyms")) for e in names), False)
    required = {
        (intent["name"], slot["name"])
        for intent in content.get("dialog", {}).get("intents", ())
        for slot in intent.get("slots", ())
        if slot.get("elicitationRequired")
    }
    for intent in model["intents"]:
        name = OUT_OF_SCOPE if intent["name"] == FALLBACK else intent["name"]
        kinds = {slot["name"]: slot["type"] for slot in intent.get("slots", ())}
        for slot, kind in kinds.items():
            builder.add_slot(slot, kind, required_by=name if (name, slot) in required else None)
        builder.add_templates(name, intent.get("samples", ()), kinds)

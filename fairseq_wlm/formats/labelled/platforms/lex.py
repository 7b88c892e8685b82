"""A bot of Amazon Lex: one JSON file in its first version, and a tree of them in its second."""

import re
from pathlib import PurePosixPath

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.platforms.alexa import FALLBACK
from fairseq_wlm.formats.labelled.platforms.building import Builder
from fairseq_wlm.formats.labelled.platforms.files import Files

_INTENT = r"Intents/[^/]+/Intent\.json"


def recognises(files: Files) -> bool:
    return bool(files.matching(_INTENT)) or files.has_keys("importType", "sampleUtterances")


def read(files: Files, builder: Builder) -> None:
    (_read_tree if files.matching(_INTENT) else _read_file)(files, builder)


def _read_file(files: Files, builder: Builder) -> None:
    bot = files.read()["resource"]
    builder.set_language(bot.get("locale"))
    for kind in bot.get("slotTypes", ()):
        entries = ((e["value"], e.get("synonyms")) for e in kind.get("enumerationValues", ()))
        builder.add_list(kind["name"], entries, _is_closed(kind.get("valueSelectionStrategy")))
        for each in kind.get("slotTypeConfigurations", ()):
            builder.add_patterns(kind["name"], [each["regexConfiguration"]["pattern"]])
    for intent in bot.get("intents", [bot]):  # An intent can be exported alone.
        name, slots = intent["name"], intent.get("slots", ())
        for slot in slots:
            is_required = slot.get("slotConstraint") == "Required"
            builder.add_slot(slot["name"], slot["slotType"], name if is_required else None)
        if intent.get("parentIntentSignature") != FALLBACK:
            kinds = {slot["name"]: slot["slotType"] for slot in slots}
            builder.add_templates(name, intent.get("sampleUtterances", ()), kinds)


def _read_tree(files: Files, builder: Builder) -> None:
    locales = sorted({PurePosixPath(e).parents[2].name for e in files.matching(_INTENT)})
    if locales[1:]:
        raise WlmError(
            f"{files.last_read} is a Lex bot in {' and '.join(locales)}. Name the folder of one, "
            "under BotLocales."
        )
    builder.set_language(locales[0] if re.fullmatch(r"[a-z]{2}_\w+", locales[0]) else None)
    for kind in map(files.read, files.matching(r"SlotTypes/[^/]+/SlotType\.json")):
        selection = kind.get("valueSelectionSetting") or {}
        entries = (
            (each["sampleValue"]["value"], [e["value"] for e in each.get("synonyms") or ()])
            for each in kind.get("slotTypeValues") or ()
        )
        builder.add_list(kind["name"], entries, _is_closed(selection.get("resolutionStrategy")))
        if selection.get("regexFilter"):
            builder.add_patterns(kind["name"], [selection["regexFilter"]["pattern"]])
    for file in files.matching(_INTENT):
        folder = re.escape(str(PurePosixPath(file).parent))
        slots = list(map(files.read, files.matching(rf"{folder}/Slots/[^/]+/Slot\.json")))
        intent = files.read(file)
        for slot in slots:
            is_required = slot["valueElicitationSetting"].get("slotConstraint") == "Required"
            required_by = intent["name"] if is_required else None
            builder.add_slot(slot["name"], slot["slotTypeName"], required_by)
        if intent.get("parentIntentSignature") != FALLBACK:
            texts = [each["utterance"] for each in intent.get("sampleUtterances") or ()]
            builder.add_templates(
                intent["name"], texts, {e["name"]: e["slotTypeName"] for e in slots}
            )


def _is_closed(strategy: str | None) -> bool:
    return (strategy or "").replace("_", "").lower() == "topresolution"

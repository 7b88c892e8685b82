"""An agent of Dialogflow ES or CX, as a zip archive or its folder, in its default language."""

import re
from collections.abc import Sequence
from typing import Any

from fairseq_wlm.formats.labelled.entities import Piece
from fairseq_wlm.formats.labelled.platforms.building import OUT_OF_SCOPE, Builder
from fairseq_wlm.formats.labelled.platforms.files import Files

_AGENT = r"agent\.json"
_IN_TEMPLATE = re.compile(r"@([\w.-]+):([\w-]+)")  # An old agent's `fly to @sys.geo-city:city`.


def recognises(files: Files) -> bool:
    return bool(files.matching(_AGENT) and files.matching(r"intents/.*\.json"))


def read(files: Files, builder: Builder) -> None:
    agent = files.read(files.matching(_AGENT)[0])
    is_cx = "defaultLanguageCode" in agent
    language = agent["defaultLanguageCode" if is_cx else "language"]
    builder.set_language(language)
    (_read_cx if is_cx else _read_es)(files, builder, re.escape(language.lower()))


def _read_es(files: Files, builder: Builder, language: str) -> None:
    for file in files.matching(rf"entities/[^/]+_entries_{language}\.json"):
        kind = files.read(file.rpartition("_entries_")[0] + ".json")
        is_closed = not kind.get("automatedExpansion")
        _add_type(builder, kind["name"], files.read(file), kind.get("isRegexp"), is_closed)
    for file in files.matching(rf"intents/[^/]+_usersays_{language}\.json"):
        intent = files.read(file.rpartition("_usersays_")[0] + ".json")
        name = OUT_OF_SCOPE if intent.get("fallbackIntent") else intent["name"]
        for each in (e for own in intent.get("responses", ()) for e in own.get("parameters", ())):
            if each.get("required") and each.get("dataType"):
                builder.add_slot(each["name"], each["dataType"].lstrip("@"), required_by=name)
        for phrase in files.read(file):
            parts = phrase["data"]
            text = "".join(each["text"] for each in parts)
            kinds = {e["alias"]: e["meta"].lstrip("@") for e in parts if e.get("alias")}
            if phrase.get("isTemplate"):
                kinds = {slot: kind for kind, slot in _IN_TEMPLATE.findall(text)}
                builder.add_templates(name, [_IN_TEMPLATE.sub(r"{\2}", text)], kinds)
            else:
                builder.add_example(
                    name, [Piece(each["text"], each.get("alias")) for each in parts]
                )
            for slot, kind in kinds.items():
                builder.add_slot(slot, kind)


def _read_cx(files: Files, builder: Builder, language: str) -> None:
    for file in files.matching(rf"entityTypes/[^/]+/entities/{language}\.json"):
        kind, entries = _settings_of(file, files), files.read(file).get("entities", ())
        is_closed = kind.get("autoExpansionMode") != "AUTO_EXPANSION_MODE_DEFAULT"
        _add_type(builder, kind["displayName"], entries, kind["kind"] == "KIND_REGEXP", is_closed)
    for file in files.matching(rf"intents/[^/]+/trainingPhrases/{language}\.json"):
        intent = _settings_of(file, files)
        name = OUT_OF_SCOPE if intent.get("isFallback") else intent["displayName"]
        for each in intent.get("parameters", ()):
            builder.add_slot(each["id"], each["entityType"].lstrip("@"))
        for phrase in files.read(file).get("trainingPhrases", ()):
            parts = phrase["parts"]
            builder.add_example(name, [Piece(e["text"], e.get("parameterId")) for e in parts])


def _settings_of(file: str, files: Files) -> Any:
    """The content of `intents/x/x.json`, for `intents/x/trainingPhrases/en.json`."""
    folder = file.rsplit("/", 2)[0]
    return files.read(f"{folder}/{folder.rpartition('/')[2]}.json")


def _add_type(
    builder: Builder, name: str, entries: Sequence[Any], is_pattern: bool, is_closed: bool
) -> None:
    if is_pattern:
        builder.add_patterns(name, [each["value"] for each in entries])
    elif not any(
        re.search(r"(^|\s)@", each["value"]) for each in entries
    ):  # A composite gives its words.
        builder.add_list(name, ((e["value"], e.get("synonyms")) for e in entries), is_closed)

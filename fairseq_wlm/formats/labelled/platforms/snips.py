"""A data set of Snips NLU, in JSON."""

from fairseq_wlm.formats.labelled.entities import Piece
from fairseq_wlm.formats.labelled.platforms.building import Builder
from fairseq_wlm.formats.labelled.platforms.files import Files


def recognises(files: Files) -> bool:
    return files.has_keys("language", "entities", "intents", "utterances", "data")


def read(files: Files, builder: Builder) -> None:
    content = files.read()
    builder.set_language(content["language"])
    for name, entity in content["entities"].items():
        if "data" in entity:  # A built-in one has none.
            has_synonyms = entity.get("use_synonyms", True)
            entries = ((e["value"], has_synonyms and e.get("synonyms")) for e in entity["data"])
            builder.add_list(name, entries, not entity.get("automatically_extensible", True))
    for name, intent in content["intents"].items():
        for parts in (each["data"] for each in intent["utterances"]):
            for part in (each for each in parts if "slot_name" in each):
                builder.add_slot(part["slot_name"], part["entity"])
            builder.add_example(name, [Piece(e["text"], e.get("slot_name")) for e in parts])

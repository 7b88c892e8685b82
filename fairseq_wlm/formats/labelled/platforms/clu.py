"""A project of Azure's Conversational Language Understanding, in JSON."""

from fairseq_wlm.formats.labelled.platforms.building import Builder
from fairseq_wlm.formats.labelled.platforms.files import Files
from fairseq_wlm.formats.labelled.platforms.luis import entity_at, intent_named


def recognises(files: Files) -> bool:
    return files.has_keys("projectFileVersion", "assets", "utterances")


def read(files: Files, builder: Builder) -> None:
    project = files.read()
    assets = project["assets"]
    builder.set_language(project["metadata"].get("language"))
    for entity in assets.get("entities", ()):
        name = kind = entity["category"]
        if sublists := (entity.get("list") or {}).get("sublists"):
            entries = (
                (each["listKey"], [value for own in each["synonyms"] for value in own["values"]])
                for each in sublists
            )
            builder.add_list(name, entries, is_closed=False)  # Its learned part finds others too.
        elif expressions := (entity.get("regex") or {}).get("expressions"):
            builder.add_patterns(name, [each["regexPattern"] for each in expressions])
        elif entity.get("prebuilts"):
            kind = entity["prebuilts"][0]["category"]
        builder.add_slot(name, kind)
    for each in assets["utterances"]:
        text = each["text"]
        entities = [
            entity_at(own["category"], text, own["offset"], own["offset"] + own["length"])
            for own in each.get("entities") or ()
        ]
        split = each.get("dataset") or "train"
        builder.add_marked(intent_named(each["intent"]), text, entities, split)

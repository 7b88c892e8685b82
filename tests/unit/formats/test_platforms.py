"""One small domain, as each tool exports it."""

import json
import shutil

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import declared_language, read_dataset
from fairseq_wlm.text.request import Request

TEMPLATE = "dim the {room} by {steps}"
PARTS = [("dim the ", None), ("lobby", "room"), (" by ", None), ("two", "steps")]
TEXT = "dim the lobby by two"
ENTRIES = [{"value": "hall", "synonyms": ["lobby"]}]


def parts(key, kinds, kind_key):
    return [{"text": t} | ({key: s, kind_key: kinds[s]} if s else {}) for t, s in PARTS]


SYSTEM = {"room": "@place", "steps": "@sys.number"}
AMAZON = {"room": "place", "steps": "AMAZON.NUMBER"}
SNIPS = {"room": "place", "steps": "snips/number"}
LEX = "bot/BotLocales/en_GB"
EXPORTS = {
    "dialogflow": {
        "agent.json": {"language": "en-gb"},
        "entities/place.json": {"name": "place"},
        "entities/place_entries_en-gb.json": ENTRIES,
        "intents/dim.json": {"name": "dim"},
        "intents/dim_usersays_en-gb.json": [{"data": parts("alias", SYSTEM, "meta")}],
        "intents/dim_usersays_de.json": [{"data": [{"text": "dunkler"}]}],
    },
    "dialogflow cx": {
        "agent.json": {"defaultLanguageCode": "en-gb"},
        "entityTypes/place/place.json": {"displayName": "place", "kind": "KIND_MAP"},
        "entityTypes/place/entities/en-gb.json": {"entities": ENTRIES},
        "intents/dim/dim.json": {
            "displayName": "dim",
            "parameters": [{"id": name, "entityType": kind} for name, kind in SYSTEM.items()],
        },
        "intents/dim/trainingPhrases/en-gb.json": {
            "trainingPhrases": [{"parts": parts("parameterId", SYSTEM, "unused")}]
        },
    },
    "alexa": {
        "en-GB.json": {
            "interactionModel": {
                "languageModel": {
                    "invocationName": "lamps",
                    "intents": [
                        {
                            "name": "dim",
                            "slots": [{"name": n, "type": kind} for n, kind in AMAZON.items()],
                            "samples": [TEMPLATE],
                        }
                    ],
                    "types": [{"name": "place", "values": [{"name": e} for e in ENTRIES]}],
                }
            }
        }
    },
    "lex": {
        "bot.json": {
            "metadata": {"importType": "LEX"},
            "resource": {
                "locale": "en-GB",
                "intents": [
                    {
                        "name": "dim",
                        "sampleUtterances": [TEMPLATE],
                        "slots": [{"name": n, "slotType": kind} for n, kind in AMAZON.items()],
                    }
                ],
                "slotTypes": [{"name": "place", "enumerationValues": ENTRIES}],
            },
        }
    },
    "lex v2": {
        f"{LEX}/Intents/dim/Intent.json": {
            "name": "dim",
            "sampleUtterances": [{"utterance": TEMPLATE}],
        },
        **{
            f"{LEX}/Intents/dim/Slots/{name}/Slot.json": {
                "name": name,
                "slotTypeName": kind,
                "valueElicitationSetting": {"slotConstraint": "Required"},
            }
            for name, kind in AMAZON.items()
        },
        f"{LEX}/SlotTypes/place/SlotType.json": {
            "name": "place",
            "slotTypeValues": [
                {"sampleValue": {"value": "hall"}, "synonyms": [{"value": "lobby"}]}
            ],
        },
    },
    "luis": {
        "app.json": {
            "luis_schema_version": "7.0.0",
            "culture": "en-gb",
            "closedLists": [
                {"name": "room", "subLists": [{"canonicalForm": "hall", "list": ["lobby"]}]}
            ],
            "prebuiltEntities": [{"name": "number", "roles": ["steps"]}],
            "utterances": [
                {
                    "text": f"😀 {TEXT}",
                    "intent": "dim",
                    "entities": [
                        {"entity": "number", "role": "steps", "startPos": 20, "endPos": 22}
                    ],
                }
            ],
        }
    },
    "clu": {
        "project.json": {
            "projectFileVersion": "2022-05-01",
            "metadata": {"language": "en-gb"},
            "assets": {
                "entities": [
                    {
                        "category": "room",
                        "list": {
                            "sublists": [{"listKey": "hall", "synonyms": [{"values": ["lobby"]}]}]
                        },
                    },
                    {"category": "steps", "prebuilts": [{"category": "Quantity.Number"}]},
                ],
                "utterances": [
                    {
                        "text": TEXT,
                        "intent": "dim",
                        "entities": [{"category": "steps", "offset": 17, "length": 3}],
                    }
                ],
            },
        }
    },
    "snips": {
        "dataset.json": {
            "language": "en-GB",
            "entities": {"place": {"data": ENTRIES}, "snips/number": {}},
            "intents": {"dim": {"utterances": [{"data": parts("slot_name", SNIPS, "entity")}]}},
        }
    },
}


def written(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder if len(files) > 1 else folder / name


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("tool", EXPORTS)
def test_examples_lists_synonyms_and_types_are_read(tool, is_zipped, tmp_path):
    path = written(EXPORTS[tool], tmp_path / "export")
    if is_zipped:
        path = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "export")
    (part,) = read_dataset(path)
    steps = "number.steps" if tool == "luis" else "steps"
    assert (part.format_name, declared_language([part])) == (tool.split()[0], "en_GB")
    assert part.values.declared["room"].listed == {"hall": "hall", "lobby": "hall"}
    assert part.values.declared[steps].type == "number"
    for each in part.utterances:
        request = Request.of_utterance(each)
        slots = {slot.name: slot.value for slot in request.slots}
        assert request.intent == "dim" and slots["room"] in ("hall", "lobby")
        assert each.text.endswith(TEMPLATE.format(room=slots["room"], steps=slots[steps]))


def test_luis_patterns_are_filled_in_and_none_is_out_of_scope(tmp_path):
    app = EXPORTS["luis"]["app.json"] | {
        "utterances": [{"text": "shall we dance", "intent": "None"}],
        "patterns": [{"pattern": "[please ](light|brighten) the {room:to}", "intent": "light"}],
    }
    other, *filled = read_dataset(written({"app.json": app}, tmp_path))[0].utterances
    assert (other.intent, {*other.tags}) == ("out_of_scope", {"O"})  # `shall` has no `hall`.
    assert filled and all(each.tags[-1] == "B-room.to" for each in filled)
    assert {each.words[-3] for each in filled} <= {"light", "brighten"}


def test_a_faulty_export_is_blamed_on_its_file_and_its_tool(tmp_path):
    files = EXPORTS["dialogflow"] | {"intents/dim_usersays_en-gb.json": [{"words": []}]}
    with pytest.raises(WlmError, match=r"dim_usersays_en-gb\.json is not as Dialogflow .* 'data'"):
        read_dataset(written(files, tmp_path / "agent"))
    model = json.loads(json.dumps(EXPORTS["alexa"]).replace("{room}", "{rooms}"))
    with pytest.raises(WlmError, match=r"en-GB\.json, at 'dim the .*'rooms' has no type"):
        read_dataset(written(model, tmp_path))


def test_rhinos_context_is_refused_by_name(tmp_path):
    (tmp_path / "coffee.yml").write_text("context:\n  expressions:\n    order:\n      - a $drink\n")
    with pytest.raises(WlmError, match="Picovoice's Rhino"):
        read_dataset(tmp_path / "coffee.yml")

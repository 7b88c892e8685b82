"""What Rasa 3.6 sent in a real conversation, and the shapes that its actions read."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from dateutil.parser import isoparse
from starlette.testclient import TestClient

from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.server.app import create_app
from fairseq_wlm.runtime.server.rasa import as_payload, as_rasa
from fairseq_wlm.runtime.server.service import Service
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.runtime.values.catalogue import Catalogue
from scripted import scripted_labeler
from support import ROOT, write_files

NOW = datetime(2026, 3, 4, 10)  # A Wednesday.
TEXTS = [
    "inform: to [Alex](payee)",
    "greet: hello",
    "inform: seventy five dollars",
    "inform: on the third of march 2031",
    "inform: order [A7](order.id) to [Oslo](city.to)",
]


@pytest.fixture(scope="module")
def bank():
    (part,) = read_dataset(ROOT / "examples/bank")
    scripted = scripted_labeler(TEXTS, values={})
    declared = part.values.declared | {"order.id": Catalogue(entity="order.id")}
    state = TaskState(None, scripted.labels, domain=scripted.domain.with_values(declared))
    labeler = Labeler(None, None, state)
    labeler.tagger = scripted.tagger
    return labeler


def parsed(labeler, text, **changes):
    return as_rasa(labeler.predict(text, now=NOW) | changes, labeler.domain, 0.3, NOW)


def local(*parts):
    return datetime(*parts).astimezone().isoformat(timespec="milliseconds")


def test_each_message_of_the_conversation_gets_what_moved_it_on(bank):
    expected = {
        "hello": ("greet", {}),
        "/pay": ("pay", {}),
        "to Alex": ("inform", {"payee": "Alex"}),
        "not forty dollars": ("nlu_fallback", {}),
        "seventy five dollars": ("inform", {"amount-of-money": 75}),
        "on the third of march 2031": ("inform", {"time": local(2031, 3, 3)}),
        '/inform{"account": "savings"}': ("inform", {"account": "savings"}),
        "/restart": ("restart", {}),
        '/balance{"account": "checking"}': ("balance", {"account": "checking"}),
        "what is the capital of peru": ("nlu_fallback", {}),
    }
    client, found = TestClient(create_app(Service(bank), token="sesame")), {}
    for line in (ROOT / "tests/fixtures/rasa-turns.jsonl").read_text().splitlines():
        answer = client.post("/model/parse", json=json.loads(line)["sent"]).json()
        entities = {each["entity"]: each["value"] for each in answer["entities"]}
        found[answer["text"]] = answer["intent"]["name"], entities
    assert found == expected


@pytest.mark.parametrize(
    ("text", "intent", "confidence", "entities"),
    [
        (' /order{"drink": ["latte", "tea"], "n": 2} ', "order", 1, ["latte", "tea", 2]),
        ("/order@0.4", "order", 0.4, []),
        ("/faq/hours", "faq", 1, []),
        ('/order{"drink": latte}', "nlu_fallback", 0, []),
        ('/order{"n": NaN}', "nlu_fallback", 0, []),
        ("/pay Sam ten dollars", "nlu_fallback", 0, []),
        ("/", "nlu_fallback", 0, []),
    ],
)
def test_a_payload_is_never_read_as_speech(text, intent, confidence, entities):
    answer = as_payload(text)
    assert answer["intent"] == {"name": intent, "confidence": confidence}
    assert [each["value"] for each in answer["entities"]] == entities


@pytest.mark.parametrize(
    ("text", "name", "info"),
    [
        ("$20.50", "amount-of-money", {"value": 20.5, "unit": "$"}),
        ("nine euros", "amount-of-money", {"value": 9, "unit": "EUR"}),
        ("twelve", "number", {"value": 12}),
        ("tomorrow", "time", {"value": local(2026, 3, 5), "grain": "day"}),
        ("at 9 am", "time", {"value": local(2026, 3, 5, 9), "grain": "hour"}),
        ("friday at 5:30 pm", "time", {"value": local(2026, 3, 6, 17, 30), "grain": "minute"}),
        ("last week", "time", {"value": local(2026, 2, 23), "grain": "week"}),
        ("last month", "time", {"value": local(2026, 2, 1), "grain": "month"}),
        ("last year", "time", {"value": local(2025, 1, 1), "grain": "year"}),
    ],
)
def test_a_typed_value_is_as_duckling_gives_it(bank, text, name, info):
    (entity,) = parsed(bank, text)["entities"]
    assert (entity["entity"], entity["value"], entity.get("role")) == (name, info["value"], None)
    assert entity["additional_info"].items() >= {"type": "value", **info}.items()


def test_an_interval_leaves_out_its_end_and_may_be_open(bank):
    (closed,) = parsed(bank, "from march 10 to march 12")["entities"]
    start, end = (isoparse(closed["additional_info"][edge]["value"]) for edge in ("from", "to"))
    assert (start.day, end.date() - start.date()) == (10, timedelta(days=3))
    (since,) = parsed(bank, "since monday")["entities"]
    assert since["value"] == {"from": local(2026, 3, 2), "to": local(2026, 3, 5)}
    (after,) = parsed(bank, "after 3 pm")["entities"]
    assert after["value"] == {"from": local(2026, 3, 4, 15), "to": None}
    assert after["additional_info"]["from"]["grain"] == "hour"


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("before friday", None, local(2026, 3, 6)),
        ("friday between 2 and 4 pm", local(2026, 3, 6, 14), local(2026, 3, 6, 17)),
        ("tomorrow from 2 to 4 pm", local(2026, 3, 5, 14), local(2026, 3, 5, 17)),
        ("tomorrow morning", local(2026, 3, 5, 6), local(2026, 3, 5, 13)),
    ],
)
def test_some_hours_of_a_day_are_one_interval(bank, text, start, end):
    (entity,) = parsed(bank, text)["entities"]
    assert (entity["entity"], entity["value"]) == ("time", {"from": start, "to": end})


def test_a_duration_has_its_own_unit_and_seconds_and_a_lone_time_has_its_day():
    labeler = scripted_labeler(TEXTS, {"length": {"type": "duration"}, "at": {"type": "time"}})
    length, at = parsed(labeler, "for 90 minutes on friday at 5 pm")["entities"]
    normalized = {"value": 5400, "unit": "second"}
    own = {"type": "value", "value": 90, "unit": "minute", "minute": 90, "normalized": normalized}
    assert (length["additional_info"], at["value"]) == (own, local(2026, 3, 6, 17))


def test_a_dot_is_a_role_only_where_the_data_has_one(bank, tmp_path):
    entities = parsed(bank, "order A7 to Oslo")["entities"]
    assert [(e["entity"], e.get("role")) for e in entities] == [("order.id", None), ("city", "to")]
    example = 'send [A7](order.id) to [Oslo]{"entity": "city", "role": "to"}'
    write_files(tmp_path, nlu_yml=f"nlu:\n- intent: send\n  examples: |\n    - {example}\n")
    assert read_dataset(tmp_path / "nlu.yml")[0].values.entities == {"order.id": "order.id"}


def test_a_projects_own_out_of_scope_intent_keeps_its_name(bank):
    own = {"intent": "out_of_scope", "confidence": 0.9, "intent_ranking": [], "out_of_scope": True}
    assert parsed(bank, "hello", **own)["intent"] == {"name": "out_of_scope", "confidence": 0.9}


def test_a_missing_slot_is_left_to_a_form(bank):
    doubts = [{"reason": "missing", "slot": "payee"}]
    assert parsed(bank, "hello", decision="ask", doubts=doubts)["intent"]["name"] == "greet"


def test_a_retrieval_intent_is_parted_as_rasas_rules_and_actions_read_it(bank):
    ranked = {"faq/hours": 0.6, "greet": 0.3, "faq/price": 0.1}
    answer = bank.predict("hello") | {"intent": "faq/hours", "confidence": 0.6}
    answer["intent_ranking"] = [{"name": name, "confidence": p} for name, p in ranked.items()]
    domain = replace(bank.domain, examples=dict.fromkeys([*ranked, "chat/name"], 5))
    found = as_rasa(answer, domain, 0.3, NOW)
    assert found["intent"] == {"name": "faq", "confidence": 0.6}
    assert [each["name"] for each in found["intent_ranking"]] == ["faq", "greet"]
    selectors = found["response_selector"]
    assert selectors["all_retrieval_intents"] == ["chat", "faq"]
    assert selectors["faq"]["response"]["utter_action"] == "utter_faq/hours"
    assert [each["confidence"] for each in selectors["faq"]["ranking"]] == [0.6, 0.1]


def test_a_dimension_with_no_type_is_named_and_labels_for_duckling_are_dropped(tmp_path, caplog):
    pipeline = "pipeline:\n- name: DucklingEntityExtractor\n  dimensions: [time, email]\n"
    (tmp_path / "data").mkdir()
    write_files(tmp_path, config_yml=pipeline)
    examples = "nlu:\n- intent: pay\n  examples: |\n    - pay [Kim](payee) [today](time)\n"
    write_files(tmp_path / "data", nlu_yml=examples)
    (part,) = read_dataset(tmp_path)
    assert part.utterances[0].tags == ("O", "B-payee", "O")
    assert {each.type for each in part.values.declared.values()} == {"time", "date", "period"}
    assert "Duckling's email has no type" in caplog.text

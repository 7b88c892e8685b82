"""The real command, on a port of the loopback address, with real clients."""

import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openapi_spec_validator
import pytest
from clients import chromium, serving
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import fairseq_wlm
from fairseq_wlm.runtime.server.bodies import LARGEST_BODY
from fairseq_wlm.runtime.server.rasa import as_rasa
from fairseq_wlm.runtime.values.types import TYPES
from support import refusal


@pytest.fixture(scope="module")
def server(exported):
    with serving(exported) as running:
        yield running


@pytest.fixture(scope="module")
def guarded(exported):
    with serving(exported, "--reject-below", "1", WLM_TOKEN="sesame") as running:
        yield running


def test_it_answers_as_predict_does_and_as_it_describes(server, exported):
    model = fairseq_wlm.load(exported)
    for heard in (
        {"text": "play some bebop for $5 in the kitchen"},
        {"text": ""},
        {"hypotheses": ["play sum jas", "play some jazz"], "scores": [-0.2, -0.3]},
    ):
        assert server.checked("/predict", heard) == (200, model.predict(heard))
    assert server.ask("/health") == (200, {"status": "ok"})
    _, described = server.ask("/openapi.json")
    openapi_spec_validator.validate(described)
    fields = described["components"]["schemas"]["Answer"]["properties"]
    assert {*model.predict(heard), "label"} <= {*fields}
    assert "intent and all the values" in fields["request_confidence"]["description"]


@pytest.mark.parametrize(
    "body",
    [
        {"text": "a", "values": {"genre": ["x", 7, {"value": "y", "synonyms": ["z"]}]}},
        {"text": "a", "values": {"genre": {"closed": True, "values": ["x"], "heard": {"z": "x"}}}},
        {"text": "a", "values": {"day": {"type": "date"}}, "now": "2026-03-04T10:00"},
        {"text": None, "hypotheses": ["a", "b"], "scores": [0, -1.5]},
        {"text": "a", "values": {"genre": {"close": True}}},
        {"text": "a", "values": {"genre": [{"synonyms": []}]}},
        {"text": "a", "values": {"day": {"type": "fortnight"}}},
        {"text": "a", "values": {"genre": "jazz"}},
        {"hypotheses": ["a", "b"], "scores": [True, False]},
        {"hypotheses": ["a"] * 101},
        {"text": "a" * 2001},
        {"txt": "a"},
    ],
    ids=lambda body: repr(body)[:80],
)
def test_it_takes_just_the_bodies_that_it_describes(server, body):
    _, described = server.ask("/openapi.json")
    takes = described["paths"]["/predict"]["post"]["requestBody"]["content"]["application/json"]
    is_described = jsonschema.Draft202012Validator(described | takes["schema"]).is_valid(body)
    assert is_described == (server.ask("/predict", body)[0] == 200)


def test_many_clients_get_the_serial_answers_and_only_their_own_values(server):
    bodies = [
        {"text": "play some jazz", "values": {"genre": [{"value": f"{n}", "synonyms": ["jazz"]}]}}
        if n % 2
        else {"text": "play some jazz"}
        for n in range(200)
    ]
    with ThreadPoolExecutor(32) as clients:
        answers = list(clients.map(lambda body: server.ask("/predict", body), bodies))
    assert answers == [server.ask("/predict", body) for body in bodies]
    resolved = [answer["slots"][0]["resolved"] for _, answer in answers]
    assert resolved == [f"{n}" if n % 2 else "jazz" for n in range(200)]


def test_a_rasa_client_gets_rasas_shape(server):
    text = "play some bebop for $5.50"
    status, answer = server.checked("/model/parse", {"text": text, "message_id": "1"})
    assert (status, answer["text"], answer["intent"]["name"]) == (200, text, "play_music")
    assert answer["intent"] == answer["intent_ranking"][0]
    genre, price = answer["entities"]
    assert (genre["entity"], genre["value"], genre["processors"]) == ("genre", "jazz", ["synonym"])
    assert text[genre["start"] : genre["end"]] == "bebop"
    assert (price["text"], price["value"], price["additional_info"]["unit"]) == (
        "$5.50",
        5.5,
        "USD",
    )
    (plain,) = server.ask("/model/parse", {"text": "play some jazz"})[1]["entities"]
    assert "processors" not in plain
    assert server.ask("/model/parse", {"text": "um"})[1]["intent"]["name"] == "nlu_fallback"


def test_a_role_and_a_projects_own_out_of_scope_intent_keep_their_names():
    slot = {"name": "city.to", "value": "oslo", "start": 0, "end": 4}
    slot |= {"resolved": "oslo", "match": "exact", "confidence": 1}
    answer = {"text": "oslo", "intent": "out_of_scope", "confidence": 0.9, "slots": [slot]}
    parsed = as_rasa(answer | {"out_of_scope": True}, {}, 0.3)
    assert parsed["intent"] == {"name": "out_of_scope", "confidence": 0.9}
    assert (parsed["entities"][0]["entity"], parsed["entities"][0]["role"]) == ("city", "to")


def test_a_retrieval_intent_is_parted_as_rasas_rules_and_actions_read_it():
    ranked = {"faq/hours": 0.6, "greet": 0.3, "faq/price": 0.1}
    answer = {"text": "open?", "intent": "faq/hours", "confidence": 0.6, "slots": []}
    answer["intent_ranking"] = [{"name": name, "confidence": p} for name, p in ranked.items()]
    parsed = as_rasa(answer, {}, 0.3)
    assert parsed["intent"] == {"name": "faq", "confidence": 0.6}
    assert [each["name"] for each in parsed["intent_ranking"]] == ["faq", "greet"]
    (selector,) = parsed["response_selector"].values()
    assert parsed["response_selector"]["faq"]["response"]["utter_action"] == "utter_faq/hours"
    assert [each["confidence"] for each in selector["ranking"]] == [0.6, 0.1]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"text": ', 400, "not valid JSON: Expecting value"),
        (b"\xff{}", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (b'{"text": "\\ud800"}', 400, "not valid JSON"),
        (b'{"hypotheses": ["a"], "scores": [1e999]}', 400, "not valid JSON"),
        (b'["play"]', 422, "not an object"),
        ({}, 422, 'either "text" or "hypotheses"'),
        ({"txt": "a"}, 422, "unknown key 'txt'"),
        ({"text": 5}, 422, '"text" is not a string'),
        ({"hypotheses": "a"}, 422, "not a list of strings"),
        ({"hypotheses": ["a", "b"], "scores": [1]}, 422, "one for each hypothesis"),
        ({"hypotheses": ["a", "b"], "scores": [1, 10**400]}, 422, "finite score"),
        ({"text": "a", "values": "values.json"}, 422, '"values" is not an object'),
        ({"text": "a", "values": {"genra": ["x"]}}, 422, "Did you mean 'genre'"),
        ({"text": "a", "values": {"genre": {"pattern": "(a+)+b"}}}, 422, "may not bring a pattern"),
        ({"text": "a", "now": 5}, 422, '"now" is not a time'),
        ({"text": "a", "values": {f"s{n}": [] for n in range(101)}}, 413, "100 slots"),
        ({"text": "a" * 2001}, 413, "2,000 characters"),
        ({"hypotheses": ["a"] * 101}, 413, "100 hypotheses"),
        (b" " * (LARGEST_BODY + 1), 413, "262,144 bytes"),
        (iter([b" " * LARGEST_BODY, b"{}"]), 413, "262,144 bytes"),
    ],
    ids=lambda value: repr(value)[:30].partition(" object")[0],
)
def test_a_bad_request_is_told_the_cause(server, body, status, cause):
    code, answer = server.checked("/predict", body)
    assert (code, answer["code"]) == (status, status)
    assert cause in answer["message"]


def test_other_routes_fail_in_the_same_shape(server):
    assert server.checked("/model/parse", {"message": "a"})[0] == 422
    assert [server.ask(path)[1]["code"] for path in ("/predict", "/nowhere")] == [405, 404]


def test_a_token_is_required_in_any_of_its_forms(guarded):
    body = {"text": "play sum"}
    for path in ("/predict", "/model/parse"):
        assert guarded.checked(path, body)[0] == guarded.ask(f"{path}?token=%C3%A9", body)[0] == 401
        assert guarded.ask(path, body, Authorization="Bearer sesam")[0] == 401
        assert guarded.ask(path, body, Authorization="Bearer sesame")[0] == 200
    _, parsed = guarded.ask("/model/parse?token=sesame", body)
    assert parsed["intent"] == {"name": "nlu_fallback", "confidence": 1}
    assert guarded.ask("/model/parse", body | {"token": "sesame"}) == (200, parsed)
    assert guarded.ask("/model/parse", body | {"token": None})[0] == 401
    assert guarded.ask("/health")[0] == 200


@pytest.mark.parametrize("flags", [(), ("--log-utterances",)])
def test_sigterm_lets_a_request_finish_and_utterances_are_logged_only_on_request(exported, flags):
    with serving(exported, *flags) as server:
        server.ask("/predict", {"text": "private", "values": {"private": []}})
        body = b'{"text": "private \\u001b[2J"}'
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            head = b"POST /predict HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: "
            client.sendall(head + b"%d\r\n\r\n" % len(body))
            assert b"100 Continue" in client.recv(1000)
            server.process.send_signal(signal.SIGTERM)
            time.sleep(0.3)
            client.sendall(body)
            assert b"200 OK" in client.recv(1000)
        assert server.process.wait(10) == 0
        log = server.process.stderr.read()
    assert "private \\u001b" in log if flags else log == ""


def test_a_slow_request_holds_up_neither_the_next_nor_sigterm(exported):
    rng = random.Random(0)
    slow = {"hypotheses": [" ".join(rng.choices("123456789", k=1000)) for _ in range(10)]}
    slow["values"] = {f"{kind}{n}": {"type": kind} for kind in TYPES for n in range(10)}
    with serving(exported) as server, ThreadPoolExecutor() as clients:
        refused = clients.submit(server.ask, "/predict", slow)
        time.sleep(0.5)
        answered = clients.submit(server.ask, "/predict", {"text": "play some jazz"})
        time.sleep(0.5)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
        assert (refused.result()[0], answered.result()[0]) == (413, 200)
        assert "takes too long" in refused.result()[1]["message"]


def test_a_port_in_use_and_an_empty_token_are_refused(server, exported):
    assert "Give another --host" in refusal(f"wlm serve . --port {server.port}", exported)
    assert "token is empty" in refusal(["wlm", "serve", ".", "--token", ""], exported)


@pytest.fixture
def browser():
    with chromium() as window:
        yield window


def test_the_page_shows_the_request_and_keeps_text_as_text(server, guarded, browser):
    def submit(text, awaited):
        field = browser.find_element(By.ID, "text")
        browser.execute_script(
            "arguments[0].value = arguments[1]", field, text
        )  # It types no emoji.
        field.send_keys("\n")
        return WebDriverWait(browser, 20).until(lambda b: b.find_element(By.ID, awaited).text)

    def texts(selector):
        return [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector)]

    browser.get(f"http://127.0.0.1:{server.port}/")
    text = "😀 <img/src=x> play some bebop"
    assert submit(text, "marked") == text
    assert texts("#intent") == ["play_music"]
    assert texts("mark")[-1] == "bebop"
    assert texts("#slots tr:last-child td")[:4] == ["genre", "bebop", "jazz", "synonym"]
    assert not texts("img")
    fetched = browser.execute_script("return performance.getEntries().map(e => e.name)")
    assert {each.split("/")[2] for each in fetched if "://" in each} == {f"127.0.0.1:{server.port}"}

    browser.get(f"http://127.0.0.1:{guarded.port}/")
    assert "token" in submit("play some jazz", "error")
    browser.find_element(By.ID, "token").send_keys("sesame")
    assert submit("play some jazz", "marked") == "play some jazz"

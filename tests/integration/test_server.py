"""The real command, on a port of the loopback address, with real clients."""

import json
import os
import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import jsonschema
import openapi_spec_validator
import pytest
from clients import serving, wyoming_replies
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStop
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.intent import Entity, Intent, Recognize

import fairseq_wlm
from fairseq_wlm.runtime.server.bodies import LARGEST_BODY
from fairseq_wlm.runtime.server.guards import PATIENCE
from fairseq_wlm.runtime.server.service import MOST_SECONDS
from fairseq_wlm.runtime.values.types import TYPES
from support import refusal

SLOW = {
    "hypotheses": [" ".join(random.Random(n).choices("123456789", k=1000)) for n in range(10)],
    "values": {f"{kind}{n}": {"type": kind} for kind in TYPES for n in range(10)},
}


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
        "$",
    )
    (plain,) = server.ask("/model/parse", {"text": "play some jazz"})[1]["entities"]
    assert "processors" not in plain
    assert server.ask("/model/parse", {"text": "um"})[1]["intent"]["name"] == "nlu_fallback"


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
            head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
            head += b"Content-Length: "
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
    with serving(exported) as server, ThreadPoolExecutor() as clients:
        refused = clients.submit(server.ask, "/predict", SLOW)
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


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_the_requests_of_clients_that_left_are_dropped(server):
    body, before = json.dumps(SLOW).encode(), processor_seconds(server.process)
    head = f"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    clients = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(4)]
    for each in clients:
        each.sendall(head.encode() + body)
    time.sleep(0.3)
    for each in clients:
        each.close()
    assert server.ask("/predict", {"text": "play some jazz"})[0] == 200
    assert processor_seconds(server.process) - before < MOST_SECONDS  # Each would take that.


def test_a_stalled_connection_is_closed(server):
    starts = (
        b"",
        b"POST /pre",
        b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    )
    clients = [socket.create_connection(("127.0.0.1", server.port), 3 * PATIENCE) for _ in starts]
    for each, start in zip(clients, starts, strict=True):
        each.sendall(start)
    for each in clients:
        with each, suppress(ConnectionResetError):
            assert each.recv(1) == b""


def test_on_loopback_another_sites_page_is_refused(server, exported):
    body, own = {"text": "play"}, f"localhost:{server.port}"
    assert server.ask("/predict", body, Host=own, Origin=f"http://{own}")[0] == 200
    for origin in ("https://bot.example", "null", "http://localhost:1", "http://["):
        assert server.ask("/predict", body, Origin=origin)[0] == 403
    for host in ("bot.example", "localhost.example", "127.0.0.1.example:80"):
        assert server.ask("/model", Host=host)[0] == 403
    with serving(exported, "--allow-host", "Bot.example") as proxied:
        headers = {"Host": "bot.example", "Origin": "https://bot.example"}
        assert proxied.ask("/predict", body, **headers)[0] == 200


def test_rasas_version_is_open_and_the_models_details_need_the_token(guarded):
    assert int(guarded.ask("/version")[1]["minimum_compatible_version"][0]) >= 2
    assert [guarded.ask(each)[0] for each in ("/status", "/model")] == [401, 401]
    assert guarded.ask("/status?token=sesame")[1]["num_active_training_jobs"] == 0


def test_the_wyoming_client_gets_intents_or_a_refusal(exported):
    with serving(exported, "--wyoming", "0") as server:
        ask = partial(wyoming_replies, server.wyoming_port())
        described = Info.from_event(ask(Describe().event()))
        assert (described.intent[0].models[0].languages, described.asr) == (["en"], [])
        # The first is as Home Assistant asks.
        for asked in (
            Transcript("play some bebop", {"device_id": "1"}),
            Recognize("play some jazz"),
        ):
            assert Intent.from_event(ask(asked.event())) == Intent(
                "play_music", [Entity("genre", "jazz")]
            )
        for text in ("do not play some jazz", ""):
            assert ask(Transcript(text).event()).type == "not-recognized"
        sound = AudioChunk(16_000, 2, 1, bytes(320)).event(), AudioStop().event()
        assert "no recogniser" in ask(*sound).data["text"]
        assert "over the limit" in ask(Transcript("a" * 2001).event()).data["text"]
        assert ask(Event("transcript", {"words": 1})).type == "error"


def children_of(process):
    listed = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [int(e) for e in listed if b"spawn_main" in Path(f"/proc/{e}/cmdline").read_bytes()]


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="it finds the workers in /proc")
def test_each_worker_answers_alike_and_all_end_with_the_server(exported):
    heard = {"text": "play some bebop"}
    expected = fairseq_wlm.load(exported).predict(heard)
    with serving(exported, "--workers", "2", "--wyoming", "0", WLM_TOKEN="sesame") as running:
        port, statuses = running.wyoming_port(), []
        assert running.ask("/predict", heard)[0] == 401
        while len(workers := children_of(running.process)) < 2:
            time.sleep(0.05)
        for stopped in workers:  # So that the other must answer.
            os.kill(stopped, signal.SIGSTOP)
            assert running.ask("/predict?token=sesame", heard) == (200, expected)
            statuses.append(running.ask("/status?token=sesame"))
            assert Info.is_type(wyoming_replies(port, Describe().event()).type)
            os.kill(stopped, signal.SIGCONT)
        assert statuses[0] == statuses[1]
        running.process.terminate()
        assert running.process.wait(30) == 0
        assert not any(Path(f"/proc/{each}").exists() for each in workers)


def test_values_that_name_a_file_are_not_read(server, exported):
    status, answer = server.ask(
        "/predict", {"text": "a", "values": str(exported.parent / "values.json")}
    )
    assert status == 422 and '"values" is not an object' in answer["message"]

"""From recordings to requests, with the real Whisper tiny and a real voice."""

import base64
import json
import os
import time
import wave

import numpy as np
import pytest
import soundfile
import torch
from clients import chromium, serving, wyoming_replies
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from wyoming.audio import AudioStop, wav_to_chunks

import fairseq_wlm
from fairseq_wlm.conversion.whisper import read_settings, write_whisper
from fairseq_wlm.recogniser.speech.audio import write_wav
from fairseq_wlm.recogniser.speech.voices import Voice
from fairseq_wlm.runtime.listening.audio import RATE, read_audio, resampled
from fairseq_wlm.runtime.listening.search import Search
from fairseq_wlm.runtime.listening.search import run as run_searches
from fairseq_wlm.runtime.listening.whisper import Decoding, Whisper
from fairseq_wlm.runtime.server.bodies import LARGEST_AUDIO
from support import refusal, run, write_files

pytestmark = pytest.mark.slow

if not os.environ.get("CI"):
    pytest.importorskip("piper", reason="the extra speech is not installed")

WHISPER = "openai/whisper-tiny"
SAID = {
    "music": "play some reggae in the kitchen",
    "lights": "make the lights in the attic purple",
    "negated": "do not play some reggae in the kitchen",
    "unlisted": "play some classical in the kitchen",
    "taken-back": "no, cancel that",
    "name": "tell Katherine Reed that dinner is ready",
    "foreign": "how many people live in the south of France",
}


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder, voice = tmp_path_factory.mktemp("recordings"), Voice("en_US-ljspeech-medium")
    for name, text in SAID.items():
        speech = voice.speak(text, speed=1, pitch=1, speaker=0)
        write_wav(folder / f"{name}.wav", np.pad(speech, RATE // 4))
    return folder


@pytest.fixture(scope="module")
def listening(project, tmp_path_factory):
    folder = write_files(
        tmp_path_factory.mktemp("listening"),
        values_yml="genre: {closed: true, values: [jazz, blues, folk, reggae, opera, techno]}",
    )
    export = f"wlm export-onnx {project}/finetuned/checkpoint_best.pt --values values.yml"
    run(f"{export} --recogniser {WHISPER} --examples {project}/labels --out model", folder)
    return folder / "model"


@pytest.fixture(scope="module")
def model(listening):
    return fairseq_wlm.load(listening)


@pytest.fixture(scope="module")
def server(listening):
    with serving(listening, "--wyoming", "0") as running:
        yield running


def values_of(answer):
    return {slot["name"]: slot["resolved"].lower() for slot in answer["slots"]}


def test_in_fp32_and_on_all_30_seconds_the_graphs_give_transformers_tokens(recordings, tmp_path):
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    write_whisper(tmp_path, WHISPER, "en", is_int8=False)
    ours, processor = Whisper(tmp_path), WhisperProcessor.from_pretrained(WHISPER)
    theirs = WhisperForConditionalGeneration.from_pretrained(WHISPER, dtype=torch.float32)
    for name in ("music", "name", "foreign"):
        audio = read_audio(recordings / f"{name}.wav")
        features = processor(audio, sampling_rate=RATE, return_tensors="pt").input_features
        (expected,) = theirs.generate(features, language="en", task="transcribe").tolist()
        greedy = Search(ours, width=1)
        run_searches(ours, Decoding(ours, ours.encode(audio, stride=1)), [greedy])
        assert list(greedy.results[0].tokens) == [each for each in expected if each < ours.end]
        assert len(expected) > 5


def test_predict_takes_a_file_or_a_folder(listening, recordings):
    answers = run(f"wlm predict {listening} .", recordings).json_lines()
    assert [each["id"] for each in answers] == sorted(SAID)
    music = run(f"wlm predict {listening} music.wav", recordings).json()
    assert music in answers
    assert music["transcript"].lower().strip(".") == SAID["music"]
    assert (music["decision"], music["intent"]) == ("act", "play_music")
    assert values_of(music) == {"genre": "reggae", "room": "kitchen"}


@pytest.mark.parametrize("suffix", ["flac", "ogg", "mp3"])
def test_another_format_rate_and_channel_count_give_the_same_request(
    model, recordings, tmp_path, suffix
):
    slowed = resampled(read_audio(recordings / "music.wav"), RATE * RATE // 32_000)
    soundfile.write(file := tmp_path / f"music.{suffix}", np.stack([slowed] * 2, axis=1), 32_000)
    assert values_of(model.predict(file)) == {"genre": "reggae", "room": "kitchen"}
    assert model.predict(file.read_bytes()) == model.predict(file)


@pytest.mark.parametrize(("name", "word"), [("negated", "not"), ("unlisted", "classical")])
def test_a_negation_and_an_unlisted_value_survive(model, recordings, name, word):
    answer = model.predict(recordings / f"{name}.wav")
    assert word in answer["transcript"].lower().split()
    assert answer["decision"] != "act"


def test_a_request_that_is_taken_back_after_a_pause_is_not_acted_on(model, recordings, tmp_path):
    parts = [read_audio(recordings / f"{name}.wav") for name in ("music", "taken-back")]
    write_wav(
        file := tmp_path / "both.wav", np.concatenate([parts[0], np.zeros(3 * RATE), parts[1]])
    )
    answer = model.predict(file)
    assert "cancel" in answer["transcript"].lower() and answer["decision"] != "act"


def test_other_talk_is_not_bent_into_a_request(model, recordings):
    assert "people live in" in model.predict(recordings / "foreign.wav")["transcript"].lower()


def test_silence_and_noise_are_not_acted_on(model, tmp_path):
    noise = np.random.default_rng(0).standard_normal(3 * RATE, np.float32)
    for loudness in (0, 1e-3, 0.2):
        write_wav(tmp_path / "sound.wav", loudness * noise)
        assert model.predict(tmp_path / "sound.wav")["decision"] == "reject"


def test_a_calls_values_are_favoured_in_that_call_alone(model, recordings):
    file, name = recordings / "name.wav", "Kathryn Reid"
    before = model.hear(file)
    assert name.lower() not in before.best_hypothesis.lower()
    assert name.lower() in model.hear(file, {"contact": [name]}).best_hypothesis.lower()
    assert model.hear(file) == before


def test_evaluate_takes_rows_with_a_path_or_an_id(listening, recordings, tmp_path):
    (tmp_path / "audio").symlink_to(recordings)
    labels = [
        {"intent": "play_music", "slots": {"genre": "reggae", "room": "kitchen"}},
        {"intent": "book_train", "slots": {}},
    ]
    for names in ({"path": "audio/{}.wav"}, {"id": "{}"}):
        rows = [
            {key: form.format(name) for key, form in names.items()} | own
            for name, own in zip(("music", "lights"), labels, strict=True)
        ]
        write_files(tmp_path, rows_jsonl="".join(json.dumps(each) + "\n" for each in rows))
        scores = run(f"wlm evaluate {listening} rows.jsonl --json", tmp_path).json()
        assert (scores["utterances"], scores["request_accuracy"]) == (2, 50)
    write_files(tmp_path, rows_jsonl=json.dumps({"id": "lost", **labels[0]}))
    message = refusal(f"wlm evaluate {listening} rows.jsonl", tmp_path)
    assert "rows.jsonl" in message and "'lost.wav'" in message


def test_bad_recordings_and_a_model_with_no_recogniser_get_one_message(
    listening, recordings, exported, tmp_path
):
    write_wav(tmp_path / "long.wav", np.zeros(31 * RATE, np.float32))
    (tmp_path / "cut.wav").write_bytes((recordings / "music.wav").read_bytes()[:20_000])
    assert "long.wav lasts 31.0 seconds" in refusal(f"wlm predict {listening} long.wav", tmp_path)
    assert "cut.wav is damaged" in refusal(f"wlm predict {listening} cut.wav", tmp_path)
    assert "no recogniser" in refusal(f"wlm predict {exported} music.wav", recordings)


@pytest.mark.parametrize(("language", "code"), [("nb", "no"), ("ml", "ml"), ("pt_BR", "pt")])
def test_a_language_is_named_as_whisper_names_it(language, code):
    from transformers import WhisperTokenizer

    prompt = read_settings(WHISPER, language)["prompt"]
    assert WhisperTokenizer.from_pretrained(WHISPER).decode(prompt[1]) == f"<|{code}|>"


def test_the_server_takes_a_recording_bare_or_in_json(server, model, recordings):
    file = recordings / "music.wav"
    expected = model.predict(file)
    as_wav = {"Content-Type": "audio/wav"}
    assert server.ask("/predict", file.read_bytes(), **as_wav) == (200, expected)
    in_json = {"audio": base64.b64encode(file.read_bytes()).decode()}
    assert server.checked("/predict", in_json) == (200, expected)
    status, failure = server.ask("/predict", b"RIFF", **as_wav)
    assert status == 422 and "damaged" in failure["message"]
    too_long = as_wav | {"Content-Length": str(LARGEST_AUDIO + 1)}
    assert server.ask("/predict", b"", **too_long)[0] == 413


def test_wyoming_gets_a_recordings_words(server, recordings):
    with wave.open(str(recordings / "music.wav")) as sound:
        events = [each.event() for each in wav_to_chunks(sound, 1024, start_event=True)]
    reply = wyoming_replies(server.wyoming_port(), *events, AudioStop().event())
    assert (reply.type, reply.data["text"].lower().strip(".")) == ("transcript", SAID["music"])


def test_the_page_takes_a_file_and_records_from_the_microphone(server, recordings):
    microphone = f"use-file-for-fake-audio-capture={recordings / 'lights.wav'}%noloop"
    fakes = "use-fake-ui-for-media-stream", "use-fake-device-for-media-stream", microphone

    def until(id_, text):
        WebDriverWait(browser, 30).until(lambda b: text in b.find_element(By.ID, id_).text.lower())

    with chromium(*fakes) as browser:
        browser.get(f"http://127.0.0.1:{server.port}/")
        until("record", "record")
        browser.find_element(By.ID, "file").send_keys(str(recordings / "music.wav"))
        until("marked", "reggae")
        browser.find_element(By.ID, "record").click()
        until("record", "stop")
        time.sleep(soundfile.info(recordings / "lights.wav").duration + 1)
        browser.find_element(By.ID, "record").click()
        until("marked", "purple")

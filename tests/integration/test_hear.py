"""With the real voices and the real Whisper."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from scipy.io import wavfile

from support import BIN, refusal, run, write_files

pytestmark = pytest.mark.slow

NLU = """\
nlu:
- intent: play_music
  examples: |
    - play some [jazz](genre) in the kitchen
    - could you put on some [rock](genre) music
- intent: set_alarm
  examples: |
    - wake me up at [seven](time) tomorrow
- lookup: genre
  examples: |
    - jazz
    - country
"""
ONE_VOICE = "--voice en_US-ljspeech-medium"
# It hears the digest of its file, which shows whether two recordings are the same.
DIGESTS = """\
import hashlib, sys, time, wave
with wave.open(sys.argv[1]) as file:
    assert file.getparams()[:3] == (1, 2, 16000)
    print(hashlib.md5(file.readframes(10**7)).hexdigest(), "second guess", sep="\\n")
print(file=open("calls", "a"))
"""

if not os.environ.get("CI"):
    pytest.importorskip("piper", reason="the extra speech is not installed")


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("spoken"), nlu_yml=NLU)
    run("wlm hear nlu.yml --takes 1 --snr 20 30 --out heard.jsonl", folder)
    return folder


def rows_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def with_command(folder, program, flags=""):
    write_files(folder, nlu_yml=NLU, asr_py=program)
    command = shlex.join([sys.executable, "asr.py", "{}"])
    return [*f"wlm hear nlu.yml {ONE_VOICE} {flags}".split(), "--recogniser-command", command]


def test_whisper_hears_the_examples_and_the_value_that_they_lack(spoken):
    rows = rows_of(spoken / "heard.jsonl")
    assert len(rows) == 4 and rows[-1]["slots"] == {"genre": ["country"]}
    assert len({row["synthetic"]["voice"] for row in rows}) == 3
    for row in rows:
        assert len({*row["hypotheses"]}) == len(row["scores"]) <= 5
        assert row["scores"] == sorted(row["scores"], reverse=True)
    assert max(len(row["hypotheses"]) for row in rows) > 1
    align = "wlm align heard.jsonl heard.jsonl --normalize-numbers --out aligned --json"
    assert run(align, spoken).json()["wer"] < 25
    assert "B-genre" in (spoken / "aligned/seq.out").read_text()
    assert sorted(each.name for each in spoken.glob("*heard*")) == ["heard.jsonl"]


def test_the_other_commands_read_it_and_the_report_says_that_it_is_synthetic(spoken, here):
    heard = spoken / "heard.jsonl"
    scores = run(f"wlm evaluate nlu.pt {heard} --report r.html --json", here).json()
    assert scores["utterances"] == scores["report"]["synthetic"] == 4
    assert "The speech was synthetic" in (here / "r.html").read_text()
    run(f"wlm prepare-pairs --train {heard} --tokenizer text --out pairs", here)
    prepare = f"wlm prepare-labels {spoken}/nlu.yml --heard {heard} --tokenizer text --out data"
    run(prepare, here)
    assert [row["synthetic"] for row in rows_of(here / "data/heard.jsonl")] == [True]


def test_a_killed_run_goes_on_to_the_same_recordings(tmp_path):
    command = with_command(tmp_path, DIGESTS, "--takes 3 --out heard.jsonl")
    first = subprocess.Popen([BIN / "wlm", *command[1:]], cwd=tmp_path, start_new_session=True)
    journal = tmp_path / "heard.jsonl.unfinished"
    while not journal.exists() or journal.read_bytes().count(b"\n") < 4:
        assert first.poll() is None
        time.sleep(0.01)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    with journal.open("a") as file:
        file.write('{"id": "cut sh')
    assert "other data or options" in refusal([*command, "--seed", "2"], tmp_path)
    (tmp_path / "calls").unlink()
    run(command, tmp_path)
    assert len((tmp_path / "calls").read_text()) <= 9
    resumed = rows_of(tmp_path / "heard.jsonl")
    assert "already exists" in refusal(command, tmp_path)
    run([*command, "--overwrite"], tmp_path)
    assert rows_of(tmp_path / "heard.jsonl") == resumed
    assert len({row["hypotheses"][0] for row in resumed}) == 12
    assert {row["hypotheses"][1] for row in resumed} == {"second guess"}


def test_a_command_may_answer_in_json_and_the_noise_may_be_the_users(tmp_path):
    hum = np.sin(2 * np.pi * 3000 * np.arange(4410) / 44_100)
    wavfile.write(tmp_path / "hum.wav", 44_100, (9000 * np.stack([hum, hum], 1)).astype(np.int16))
    program = """\
import json, sys, numpy, wave
audio = numpy.frombuffer(wave.open(sys.argv[1]).readframes(10**7), "<i2")[:4000]
pitch = 4 * abs(numpy.fft.rfft(audio)).argmax()
print(json.dumps({"hypotheses": [f"{pitch}", "b"], "scores": [-1, -2]}))
"""
    flags = "--noise hum.wav --limit 1 --takes 1 --out heard.jsonl"
    assert (
        "only 1 of the 3 sentences" in run(with_command(tmp_path, program, flags), tmp_path).stderr
    )
    rows = rows_of(tmp_path / "heard.jsonl")
    assert [(row["hypotheses"], row["scores"]) for row in rows] == [(["3000", "b"], [-1, -2])] * 2


def test_a_failing_command_ends_the_run_and_shows_its_output(tmp_path):
    command = with_command(tmp_path, "import sys; sys.exit('no licence')", "--out heard.jsonl")
    assert "status 1. Its output ends: 'no licence" in refusal(command, tmp_path)
    assert not (tmp_path / "heard.jsonl").exists()


def test_what_a_deaf_recogniser_missed_is_heard_once_it_is_mended(tmp_path):
    flags = "--limit 1 --takes 1 --out heard.jsonl"
    assert "heard nothing" in refusal(with_command(tmp_path, "print()", flags), tmp_path)
    run(with_command(tmp_path, "print('jazz')", flags), tmp_path)
    assert [row["hypotheses"] for row in rows_of(tmp_path / "heard.jsonl")] == [["jazz"]] * 2


def test_a_nul_stops_nothing_and_an_empty_example_is_not_spoken(tmp_path):
    command = with_command(tmp_path, "print('jazz')", "--takes 1 --out heard.jsonl")
    write_files(tmp_path, odd_csv="text,intent\n,stop\nplay\0jazz,play_music\n")
    command[command.index("nlu.yml")] = "odd.csv"
    assert "with no words are not spoken" in run(command, tmp_path).stderr
    assert [row["intent"] for row in rows_of(tmp_path / "heard.jsonl")] == ["play_music"]


@pytest.mark.skipif(not os.environ.get("WLM_LARGE_MODELS"), reason="set WLM_LARGE_MODELS=1")
def test_whisper_base_hears_them_too(tmp_path):
    write_files(tmp_path, nlu_yml=NLU)
    flags = "--recogniser openai/whisper-base --takes 1 --snr 20 30"
    run(f"wlm hear nlu.yml {flags} --out heard.jsonl", tmp_path)
    align = "wlm align heard.jsonl heard.jsonl --normalize-numbers --json"
    assert run(align, tmp_path).json()["wer"] < 25


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--recogniser-command no-such-program", "names no program"),
        ("--recogniser x --recogniser-command cat", "two recognisers"),
        ("--voice nobody", "there is no voice 'nobody'"),
        ("--noise nlu.yml", "nlu.yml is damaged, or is not WAV"),
        ("--snr 20 5", "Give the lower first"),
        ("--language de", "Name a --voice"),
        (f"--language de {ONE_VOICE}", "the text is in de, and the voices speak en"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, flags, message):
    write_files(tmp_path, nlu_yml=NLU)
    assert message in refusal(f"wlm hear nlu.yml --out heard.jsonl {flags}", tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["nlu.yml"]


def test_without_the_extra_one_line_says_what_to_install(tmp_path):
    hidden = "import sys; sys.modules['piper'] = None"
    message = refusal("wlm hear nlu.yml --out heard.jsonl", tmp_path, setup=hidden)
    assert "'.[speech]'" in message and "pip install piper-tts" in message

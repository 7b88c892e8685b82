"""A command opens each of its inputs once. So it takes pipes, and gives no warning twice."""

import json
import os
import threading
from collections import Counter

import pytest

from support import refusal, run, write_files

LOG_OPENS = """
import os, sys
log = os.open("opened.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
def log_open(event, arguments):
    if event == "open" and not isinstance(arguments[0], int):
        os.write(log, os.fsencode(arguments[0]) + b"\\n")
sys.addaudithook(log_open)
"""
CITIES = "zürich são málaga montréal köln nîmes genève cádiz león münchen orléans mérida"
TEXTS = [f"fly to the café in {city}" for city in CITIES.split()]


def rows(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def labelled(text, **more):
    # The space in the slot's name is repaired, with a warning.
    return {"text": text, "tags": [*"OOOOO", "B-to city"], "intent": "fly", **more}


EXAMPLES = "".join(f"    - {text}\n" for text in TEXTS)
FILES = {
    "gold.jsonl": rows(labelled(text, id=n) for n, text in enumerate(TEXTS)),
    "guess.jsonl": rows(labelled(text, id=n) for n, text in enumerate(TEXTS)),
    "splits.jsonl": rows(labelled(t, split=s) for s in ("train", "dev", "test") for t in TEXTS),
    "values.jsonl": rows({"text": t, "intent": "fly", "slots": {"city": "köln"}} for t in TEXTS),
    "heard.jsonl": rows({"id": n, "hypotheses": [t, "fly"]} for n, t in enumerate(TEXTS)),
    "said.txt": "".join(f"{text}\n" for text in TEXTS),
    "heard.txt": "".join(f"{text} now\n" for text in TEXTS),
    "both.csv": "noisy,correct\n" + "".join(f"{text} now,{text}\n" for text in TEXTS),
    "squad.jsonl": rows(
        [{"id": "a", "context": TEXTS[0], "question": "where", "answers": {"text": ["zürich"]}}]
    ),
    "replies.json": '{"a": "zürich"}',
    "truth.txt": "A1, 0\nA2, 1, é\n",
    "result.txt": "A1, 0\nA2, 0\n",
    "split/seq.in": "".join(f"{text}\n" for text in TEXTS),
    "split/seq.out": "O O O O O B-city\n" * len(TEXTS),
    "rasa/config.yml": "language: en\n",
    "rasa/data/nlu.yml": f"nlu:\n- intent: fly\n  examples: |\n{EXAMPLES}",
    "rasa/data/stories.yml": "stories: []\n",
    "yaml/train.yml": f"nlu:\n- intent: fly\n  examples: |\n{EXAMPLES}",
    "yaml/test.yml": f"nlu:\n- intent: fly\n  examples: |\n{EXAMPLES}",
}
OF_FILES = [
    "score in/gold.jsonl in/guess.jsonl",
    "score in/gold.jsonl in/gold.jsonl --reference in/gold.jsonl",
    "score in/values.jsonl in/guess.jsonl",
    "score in/squad.jsonl in/replies.json",
    "score in/truth.txt in/result.txt",
    "evaluate nlu.pt in/splits.jsonl --split dev --report out",
    "evaluate nlu.pt in/values.jsonl",
    "evaluate nlu.pt in/heard.jsonl --reference in/gold.jsonl",
    "predict nlu.pt in/said.txt",
    "predict nlu.pt in/heard.jsonl",
    "inspect in/splits.jsonl",
    "convert in/gold.jsonl --out out",
    "align in/gold.jsonl in/heard.jsonl",
    "align in/both.csv in/both.csv --columns noisy,correct",
    "align in/both.csv in/heard.txt --columns correct",
    "prepare-text in/said.txt --tokenizer text --out out",
    "prepare-labels --train in/gold.jsonl --valid in/gold.jsonl --tokenizer text --out out",
    "prepare-pairs --train in/heard.txt --train-reference in/said.txt --tokenizer text --out out",
    "phrase-table --train in/both.csv --valid in/both.csv --out out",
]
OF_FOLDERS = [
    "score in/split in/split",
    "evaluate nlu.pt in/rasa --report out",
    "inspect in/rasa",
    "inspect in/yaml",
    "align in/rasa in/heard.txt",
]


def inputs_of(command):
    return {word for word in command.split() if word.startswith("in/")}


def write_inputs(folder, encoding):
    for name, text in FILES.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(text, encoding)


@pytest.mark.parametrize("command", OF_FILES + OF_FOLDERS)
def test_each_input_is_opened_once_and_no_warning_comes_twice(here, command):
    write_inputs(here, "cp1252")
    messages = run(f"wlm {command}", here, setup=LOG_OPENS).stderr.splitlines()
    logged = (here / "opened.log").read_text().splitlines()
    opens = Counter(name for name in logged if name.startswith("in/"))
    assert all(any(name.startswith(given) for name in opens) for given in inputs_of(command))
    assert set(opens.values()) == {1}, opens
    assert any("is not UTF-8" in message for message in messages)
    assert len(set(messages)) == len(messages), messages


@pytest.mark.parametrize("command", OF_FILES)
def test_pipes_give_what_files_give(here, command):
    write_inputs(here, "utf-8")
    expected = run(f"wlm {command}", here).stdout
    if (here / "out").exists():
        (here / "out").rename(here / "from files")
    for pipe in (here / name for name in inputs_of(command)):
        content = pipe.read_bytes()
        pipe.unlink()
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    # A second open of a pipe would wait for ever.
    assert run(f"wlm {command}", here, setup="import signal; signal.alarm(120)").stdout == expected


def test_a_files_bad_line_is_reported_before_any_output(tmp_path):
    (tmp_path / "text").write_bytes("café\n".encode() * 30_000 + b"caf\xe9\n")
    result = run("wlm warp text", tmp_path, check=False)
    assert "line 30001" in result.stderr
    assert not result.stdout


CHAT_FORMATS = """
from fairseq_wlm.format_registry import RegisteredFormat, register_format
from fairseq_wlm.text.transcript import Transcript

def read_labelled(lines, collector):
    for number, line in enumerate(lines[1:], 2):
        intent, *words = line.split()
        with collector.at(number):
            collector.add(words, tags=None, intent=intent)

register_format(RegisteredFormat(
    name="intents", description="intents and words", read_labelled=read_labelled,
    recognises=lambda path, lines: lines[0] == "#intents",
))
register_format(RegisteredFormat(
    name="chat", description="a chat log", recognises=lambda path, lines: lines[0] == "#chat",
    read_transcripts=lambda source: [Transcript((line[2:],)) for line in source.lines[1:]],
))
"""


def test_a_plugins_formats_are_recognised_and_read(tmp_path):
    write_files(
        tmp_path,
        said="#intents\nplay some jazz\nstop it now\n",
        heard="#chat\n> some jars\n> it now\n",
    )
    report = run("wlm inspect said --json", tmp_path, setup=CHAT_FORMATS).json()
    assert (report["splits"]["all"]["format"], report["utterances"]) == ("intents", 2)
    aligned = run("wlm align said heard --json", tmp_path, setup=CHAT_FORMATS)
    assert aligned.json()["wer"] == 25
    assert "Reading heard as a chat log." in aligned.stderr
    assert "not labelled utterances" in refusal("wlm inspect heard", tmp_path, setup=CHAT_FORMATS)

import gzip
import json
import random
import shutil
import unicodedata

import pytest

from fairseq_wlm.formats.labelled import read_utterances
from support import Result, contents, refusal, run, write_files
from writers import TRANSCRIPT_WRITERS, WRITERS

SPLITS = ("train", "dev", "test")


@pytest.fixture
def mixed(here):
    """The project's splits, each in another format."""
    (here / "my data").mkdir()
    names = {"rasa-yaml": "train.yml.gz", "conll": "nlu.Valid.txt", "semicolons": "test_EN.csv"}
    for split, (form, name) in zip(SPLITS, names.items(), strict=True):
        text = WRITERS[form](read_utterances(here / "corpus/labelled" / split), "bioes")
        (here / "my data" / name).write_bytes(gzip.compress(text.encode("utf-16")))
    return here


def test_every_command_gives_the_same_result_for_the_same_content(mixed):
    run(["wlm", "prepare-labels", "my data", "--tokenizer", "text", "--out", "again"], mixed)
    assert contents(mixed / "again") == contents(mixed / "labels")
    convert = ["wlm", "convert", "my data", "--out", "converted"]
    run(convert, mixed)
    original = contents(mixed / "corpus/labelled").items()
    assert contents(mixed / "converted") == {k: v for k, v in original if "hyp.txt" not in k}
    assert "--overwrite" in refusal(convert, mixed)

    table = "my data/test_EN.csv"
    expected = run("wlm evaluate nlu.pt labels --json", mixed).json()
    assert run(["wlm", "evaluate", "nlu.pt", table, "--json"], mixed).json() == expected
    assert run(["wlm", "score", table, "converted/test", "--json"], mixed).json()["slot_f1"] == 100


def test_inspect_counts_labels_repairs_and_overlap(tmp_path):
    write_files(
        tmp_path / "train", seq_in="to oslo\nstop\n", seq_out="O I-c\nO\n", label="go\nno\n"
    )
    write_files(tmp_path / "dev", seq_in="To Oslo\n", seq_out="O B-c\n", label="go\n")
    result = run("wlm inspect . --json", tmp_path)
    report = result.json()
    assert (report["utterances"], report["splits"]["valid"]["utterances"]) == (3, 1)
    assert (report["intents"], report["slots"]) == ({"go": 2, "no": 1}, {"c": 2})
    assert report["lengths"] == {"min": 1, "median": 2, "mean": pytest.approx(5 / 3), "max": 2}
    assert (list(report["repairs"].values()), report["overlap"]) == ([1], {"valid in train": 1})
    assert "IOB1" in result.stderr
    assert "valid in train  1" in run("wlm inspect .", tmp_path).stdout


def test_a_missing_validation_split_is_held_out_by_seed(here):
    rows = read_utterances(here / "corpus/labelled/train")
    (here / "all.csv").write_text(WRITERS["csv"](rows, "iob2") + "rare,only this,O O\n")
    held = []
    for seed in (1, 1, 2):
        run(f"wlm prepare-labels all.csv --tokenizer text --out o --overwrite --seed {seed}", here)
        train, valid = (read_utterances(here / "o", split) for split in ("train", "valid"))
        assert len(train) + len(valid) == len(rows) + 1
        assert 0.1 <= len(valid) / len(rows) < 0.13
        assert not {each.words for each in train} & {each.words for each in valid}
        assert train[-1].intent == "rare"
        held.append(valid)
    assert held[0] == held[1] != held[2]


def test_one_file_of_massives_holds_its_own_splits(here):
    records = [
        {"partition": split, "intent": "go", "annot_utt": f"to [city : oslo] {number}"}
        for number, split in enumerate(["test", "train", "dev", "train", "test", "train"])
    ]
    (here / "en.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("wlm convert en.jsonl --out out", here)
    assert [len(read_utterances(here / "out" / split)) for split in SPLITS] == [3, 1, 2]
    assert run("wlm evaluate nlu.pt en.jsonl --json", here).json()["utterances"] == 2


def test_predict_and_corpora_do_not_depend_on_how_text_was_saved(here):
    text = "play  café\xa0jazz\nwake me at noon\nstop né\n"
    saved = {
        "clean": text.encode(),
        "windows": text.replace("\n", "\r\n").encode("cp1252"),
        "decomposed": unicodedata.normalize("NFD", text).encode("utf-16"),
    }
    tags = []
    for name, content in saved.items():
        (here / name).write_bytes(content)
        records = run(f"wlm predict nlu.pt {name}", here).json_lines()
        given = text if name != "decomposed" else unicodedata.normalize("NFD", text)
        assert [record["text"] for record in records] == given.splitlines()
        slots = [(record["text"], slot) for record in records for slot in record["slots"]]
        assert slots
        assert all(line[slot["start"] : slot["end"]] == slot["value"] for line, slot in slots)
        tags.append([(record["tags"], record["confidence"]) for record in records])
        shutil.rmtree(here / "out", ignore_errors=True)
        run(f"wlm prepare-text {name} --tokenizer text --out out", here)
        tags[-1].append(contents(here / "out"))
    assert tags[0] == tags[1] == tags[2]


@pytest.mark.parametrize(
    "command",
    [
        "inspect good.csv",
        "inspect \x1b[2J.csv",
        "predict nlu.pt good.csv",
        "fill lm.pt a\x1b[2J\x9b",
    ],
    ids=range(4),
)
def test_users_text_cannot_steer_the_terminal(here, command):
    (here / "good.csv").write_text("text,intent\nplay \x9b2J,\x1b[2Jgo\u202e\n")
    result = run(f"wlm {command}", here, check=False)
    shown = result.stdout + result.stderr
    assert "2J" in shown
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_every_command_takes_the_same_files(here):
    texts = ["play some jazz, please", 'wake me at "noon"', "stop the café music", "what is on"]
    for name, write in TRANSCRIPT_WRITERS.items():
        content = write(texts)
        (here / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (here / "pairs.tsv").write_text("".join(f"{n} jazz\t{n} jars\n" for n in "abcdefghijkl" * 2))
    run("wlm phrase-table --train pairs.tsv --out table.json", here)
    run("wlm ngram plain.txt --order 2 --out plain.arpa", here)
    commands = {
        "predict nlu.pt {}": lambda result: [each["tags"] for each in result.json_lines()],
        "correct table.json {} --json": lambda result: [
            e["corrected"] for e in result.json_lines()
        ],
        "warp {} --json": Result.json_lines,
        "perplexity plain.arpa {} --json": Result.json,
        "rescore plain.arpa {} --json": Result.json,
        "align plain.txt {} --json": Result.json,
        "ngram {} --order 2 --out a.arpa --overwrite": lambda _: (here / "a.arpa").read_text(),
    }
    # The reader's own tests try every format, so here each command meets a few.
    names = [name for name in TRANSCRIPT_WRITERS if name not in ("plain.txt", "by id")]
    random.Random(1).shuffle(names)
    for place, (command, result_of) in enumerate(commands.items()):
        clean, *others = (
            result_of(run(f"wlm {command.format(name)}", here))
            for name in ("plain.txt", *names[place :: len(commands)])
        )
        assert others == [clean] * len(others), command


def test_ids_are_kept_beside_the_answers_unless_the_lines_are_plain(here):
    lines = "spk1_1 play jazz\nspk1_2 stop\n"
    result = run("wlm predict nlu.pt", here, stdin=lines)
    assert [(each["id"], each["text"]) for each in result.json_lines()][1] == ("spk1_2", "stop")
    assert "add --plain" in result.stderr
    plain = run("wlm predict nlu.pt --plain", here, stdin=lines).json_lines()
    assert [each["text"] for each in plain] == lines.splitlines()

import bz2
import json
import shutil

import pytest

from support import binarized_lines, binarized_text, refusal, run, write_files

SPLITS = ("train", "valid", "test")


def test_documents_are_held_out_whole_and_shards_lose_nothing(here):
    documents = [[f"line {line} of story {n}" for line in "abc"] for n in range(200)]
    text = "".join('<doc id="1">\n' + "\n".join(lines) + "\n</doc>\n" for lines in documents)
    (here / "wiki" / "AA").mkdir(parents=True)
    (here / "wiki" / "AA" / "wiki_00").write_bytes(bz2.compress(text.encode()))
    run("wlm prepare-text wiki --vocab-size 64 --shards 3 --out out", here)

    shards = [here / "out" / f"shard{number}" for number in range(3)]
    parts = [binarized_text(shard, "train") for shard in shards]
    parts += [binarized_text(shards[0], split) for split in ("valid", "test")]
    assert [len(part) for part in parts] == [198, 195, 195, 6, 6]
    found = [part[start : start + 3] for part in parts for start in range(0, len(part), 3)]
    assert sorted(found) == sorted(documents)
    assert len({(shard / "dict.txt").read_text() for shard in shards}) == 1
    assert json.loads((here / "out" / "manifest.json").read_text())["symbols"] == 64
    for folder in ("out", "out/shard1"):
        assert "has no labels" in refusal(f"wlm inspect {folder}", here)


def test_copies_of_a_line_stay_on_one_side(project):
    train, valid, test = (binarized_text(project / "text", split) for split in SPLITS)
    lines = (project / "corpus" / "text.txt").read_text().splitlines()
    assert len(set(lines)) < len(lines) == len(train + valid + test)
    assert not set(train) & set(valid + test)


@pytest.mark.parametrize("source", ["text", "lm.pt"])
def test_blank_lines_and_spaces_change_nothing(here, source):
    clean = (here / "corpus" / "text.txt").read_text()
    (here / "untidy.txt").write_text("\n\n" + clean.replace("\n", " \r\n\t\n\n").replace(" ", "  "))
    run(f"wlm prepare-text untidy.txt --tokenizer {source} --out out", here)
    for name in ("train.bin", "train.idx", "valid.bin", "test.bin", "dict.txt"):
        assert (here / "out" / name).read_bytes() == (here / "text" / name).read_bytes()


@pytest.mark.parametrize(("option", "first_word"), [("", "say"), ("--cased", "Say")])
def test_symbols_in_the_text_stay_text(here, option, first_word):
    line = "<mask> <insert> <unk> </s> <s> <pad>"
    (here / "in.txt").write_text("".join(f"Say {line} {n}\n" for n in range(50)))
    result = run(f"wlm prepare-text in.txt --out out {option}", here)
    assert "only enough variety" in result.stderr
    assert binarized_text(here / "out", "valid")[0].startswith(f"{first_word} {line} ")
    assert not set(line.split()) & set(binarized_lines(here / "out", "valid")[0].split())


def test_each_word_keeps_one_tag_whatever_its_pieces(here):
    for split in ("train", "valid"):
        words, tags = "st. louis \u200b 7:00\n", "B-city I-city O B-time\n"
        # With an ordinary line, since text that is largely <unk> is refused.
        words, tags = f"{words}play some jazz in the kitchen\n", f"{tags}O O O O O O\n"
        write_files(here / "source" / split, seq_in=words, seq_out=tags)
    run("wlm prepare-labels source --tokenizer lm.pt --out out", here)
    row = json.loads((here / "out" / "train.labels.jsonl").read_text().splitlines()[0])
    assert len(row["pieces"]) == len(row["tags"]) == 4
    assert min(row["pieces"]) >= 1
    assert sum(row["pieces"]) == len(binarized_lines(here / "out", "train")[0].split()) > 4


def test_preparing_again_leaves_nothing_stale(here):
    shutil.copytree(here / "corpus" / "labelled", here / "source")
    command = "wlm prepare-labels source --tokenizer text --out out"
    run(command, here)
    shutil.rmtree(here / "source" / "test")
    intents = here / "source" / "train" / "label"
    intents.write_text(intents.read_text().replace("set_alarm", "wake_up"))

    assert "--overwrite" in refusal(command, here)
    assert "set_alarm" in run(f"{command} --overwrite", here).stderr
    assert "wake_up" in (here / "out" / "manifest.json").read_text()
    assert not list((here / "out").glob("test*"))

    write_files(here / "out" / "run", checkpoint_pt="a week of training")
    assert "such as run/checkpoint.pt" in refusal(f"{command} --overwrite", here)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("prepare-text missing.txt --out out", "missing.txt does not exist"),
        ("prepare-text corpus/text.txt bad.txt --out out", "bad.txt, line 2: byte 0xff"),
        ("prepare-text short.txt --out out", "2 different documents"),
        ("prepare-text corpus/text.txt --vocab-size 20 --out out", "alphabet. Give"),
        ("prepare-text corpus/text.txt --vocab-size 99 --tokenizer text --out out", "Leave out"),
        ("prepare-text corpus/labelled/dev --tokenizer text --shards 200 --out out", "--shards"),
        ("prepare-text corpus/text.txt --out corpus --overwrite", "holds other files"),
        ("prepare-text corpus/text.txt --tokenizer short.txt --out out", "not a"),
        ("prepare-labels --valid corpus/labelled/dev --tokenizer text --out out", "no train split"),
        ("prepare-labels corpus/labelled --tokenizer corpus --out out", "not prepared data"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(here, command, message):
    (here / "bad.txt").write_bytes(b"\xef\xbb\xbffine\n\xff\n")
    (here / "short.txt").write_text("one\ntwo\none\n")
    before = set(here.iterdir())
    assert message in refusal(f"wlm {command}", here)
    assert set(here.iterdir()) == before

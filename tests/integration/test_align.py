import json

import pytest

from fairseq_wlm.metrics.word_errors import score_transcripts
from support import SHARED, needs_shared, refusal, run, write_files

COUNTS = ("words", "substitutions", "deletions", "insertions")


@pytest.fixture
def files(tmp_path):
    write_files(
        tmp_path / "said",
        seq_in="to new york\nstop\nat 5\n",
        seq_out="O B-city I-city\nO\nO B-time\n",
        label="go\nstop\nalarm\n",
    )
    return write_files(tmp_path, heard_txt="To new, uh, York.\n\nAt five.\n")


def test_hypotheses_become_a_labelled_split_and_a_profile(files):
    command = "wlm align said heard.txt --normalize --out out --profile noise.json"
    report = run(f"{command} --json", files).json()
    assert [report[name] for name in (*COUNTS, "wer")] == [6, 1, 1, 1, 50]
    assert (files / "out/seq.in").read_text() == "to new uh york\n\nat five\n"
    assert (files / "out/seq.out").read_text() == "O B-city I-city I-city\n\nO B-time\n"
    assert (files / "out/label").read_text() == "go\nstop\nalarm\n"
    assert json.loads((files / "noise.json").read_text())["deletion_rate"] == 1 / 6

    (files / "out").rename(files / "kept")
    assert "--overwrite" in refusal(command, files)
    assert not (files / "out").exists()


def test_normalizing_removes_errors_of_style(files):
    flags = ("", "--normalize", "--normalize-numbers")
    reports = [run(f"wlm align said heard.txt --json {flag}", files).json() for flag in flags]
    assert [report["substitutions"] for report in reports] == [3, 1, 0]


@pytest.mark.parametrize(
    ("flags", "said", "heard"),
    [
        (
            "--normalize-numbers",
            "at seven oh five in eighteen ninety two it was two dollars and fifty cents",
            "At 7:05, in 1892, it was $2.50.",
        ),
        ("--normalize-numbers --language de", "am dritten Mai dreißig Euro", "Am 3. MAI 30 €."),
        ("--normalize-numbers --language zh", "二零二四年 涨了百分之三点五", "2024年，涨了3.5%。"),
        ("--language tr", "ışık izmir", "IŞIK İZMİR"),
        ("", "straße οδος", "STRASSE ΟΔΟΣ"),
    ],
)
def test_the_same_thing_said_has_no_errors(tmp_path, flags, said, heard):
    write_files(tmp_path, said_txt=said, heard_txt=heard)
    assert run(f"wlm align said.txt heard.txt --json {flags}", tmp_path).json()["wer"] == 0


def test_an_unknown_language_is_refused(files):
    assert "pt-BR" in refusal("wlm align said heard.txt --language klingon", files)
    command = "wlm prepare-labels said --tokenizer text --out out --language klingon"
    assert "pt-BR" in refusal(command, files)


def test_chinese_has_one_word_error_rate_and_keeps_its_slots(tmp_path):
    said, heard = "播放 周杰伦 的 mv", "播放周杰轮的mv"
    write_files(tmp_path / "said", seq_in=said, seq_out="O B-artist O O")
    write_files(
        tmp_path, said_txt=said, heard_txt=heard, pairs_tsv=f"noisy\tcorrect\n{heard}\t{said}"
    )
    aligned = run("wlm align said heard.txt --out out --json", tmp_path).json()
    run("wlm phrase-table --train pairs.tsv --valid pairs.tsv --out table.json", tmp_path)
    evaluated = run("wlm evaluate table.json pairs.tsv --json", tmp_path).json()["before"]
    assert (
        aligned["wer"] == evaluated["wer"] == score_transcripts([said], [heard])["wer"] == 100 / 7
    )
    assert (tmp_path / "out/seq.out").read_text() == "O O B-artist I-artist I-artist O O\n"


def test_people_see_alignments_and_confusions_as_text(files):
    write_files(files, heard_txt="to [red]\x1b[2J york\nstop\nat 5\n")
    shown = run("wlm align said heard.txt", files).stdout
    assert "said   to new" in shown
    assert "new -> [red]?[2j" in shown


@needs_shared
@pytest.mark.parametrize(
    ("split", "sclite"),
    [
        ("mild/train", [40871, 2430, 333, 1653]),
        ("mild/dev", [4795, 281, 44, 171]),
        ("mild/test", [7907, 490, 70, 254]),
        ("harsh/train", [49144, 7556, 4842, 1369]),
        ("harsh/dev", [5565, 827, 521, 144]),
        ("harsh/test", [8278, 1402, 912, 224]),
    ],
)
def test_counts_on_real_output_are_sclites(split, sclite):
    report = run(f"wlm align {split} {split}/hyp.txt --json", SHARED / "atis_asr").json()
    assert [report[name] for name in COUNTS] == sclite

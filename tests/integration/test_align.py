import json

import pytest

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

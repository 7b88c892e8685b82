import re
from email.utils import formatdate

import pytest

from mirror import CONTENT, DUMP, publish_dump, publish_stand_ins
from support import contents, refusal, run, write_files

NO_WAITS = "from fairseq_wlm.preprocess.corpora import fetching; fetching.FIRST_WAIT_SECONDS = 0"


def test_a_dump_is_fetched_once_by_its_own_checksum_file(site, tmp_path):
    folder, address = site
    publish_dump(folder, b"articles", listed=b"articles")
    command = f"wlm download wikipedia --language zh-yue --mirror {address} --out out"
    assert run(command, tmp_path).stdout == f"out/{DUMP}\n"
    (folder / "zh_yuewiki" / "20240601" / DUMP).unlink()
    run(command, tmp_path)
    assert [file.read_bytes() for file in (tmp_path / "out").iterdir()] == [b"articles"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("wikipedia --language zh-yue", "does not match its checksum"),
        ("wikipedia --language xx", "HTTP 404"),
        ("wikipedia --language ../x", "not a Wikipedia language code"),
        ("wikipedia", "Add --language"),
        ("atis", "does not match its checksum"),
        ("massive --language de", "does not match its checksum"),
        ("massive --language zh", "Give --language zh-CN or zh-TW."),
        ("massive --language pt-BR", "Give one of af-ZA, am-ET,"),
        ("massive --language d", "no language 'd'"),
        ("massive", "Add --language"),
        ("massive --language de --date 20240601", "--date chooses a Wikipedia dump"),
        ("slurp", "does not match its checksum"),
        ("slurp --language de", "Leave out --language"),
        ("clinc150", "does not match its checksum"),
    ],
)
def test_a_failed_download_leaves_nothing(site, tmp_path, arguments, message):
    folder, address = site
    publish_dump(folder, b"artic", listed=b"articles")
    write_files(folder / "train", seq_in="not atis\n")
    publish_stand_ins(folder)
    assert message in refusal(f"wlm download {arguments} --mirror {address} --out out", tmp_path)
    assert list(tmp_path.iterdir()) == [folder]


@pytest.fixture
def dump_command(site):
    publish_dump(site[0], CONTENT, listed=CONTENT)
    return f"wlm download wikipedia --language zh-yue --mirror {site[1]} --out out"


def test_a_download_waits_as_asked_and_resumes(dump_command, traffic, tmp_path):
    faults, seen = traffic
    faults += [(503, "1"), *["cut"] * 10, (502, "soon"), "whole"]
    contact = "import os; os.environ['WLM_CONTACT'] = 'me@example.org'"
    run(dump_command, tmp_path, setup=f"{NO_WAITS}; {contact}")
    assert contents(tmp_path / "out") == {DUMP: CONTENT}
    assert seen[1][0] - seen[0][0] >= 1
    starts = [*range(100, 1001, 100), 1000]
    assert [each["Range"] for _, each in seen] == [None, None, *(f"bytes={n}-" for n in starts)]
    agent = r"fairseq-wlm/[\d.]+ \(me@example\.org\) requests/[\d.]+"
    assert re.fullmatch(agent, seen[0][1]["User-Agent"])


@pytest.mark.parametrize(
    ("failures", "message", "then"),
    [
        ([(500, None)] * 6, "HTTP 500, 7 times in a row", "whole"),
        ([(429, formatdate(2**32, usegmt=True))], "a wait of over an hour", "no ranges"),
    ],
)
def test_the_next_run_resumes(dump_command, traffic, tmp_path, failures, message, then):
    faults, seen = traffic
    faults += ["cut", *failures]
    assert message in refusal(dump_command, tmp_path, setup=NO_WAITS)
    assert contents(tmp_path / "out") == {f".{DUMP}.part": CONTENT[:100]}
    faults.append(then)
    assert ("cannot resume" in run(dump_command, tmp_path).stderr) == (then == "no ranges")
    assert seen[-1][1]["Range"] == "bytes=100-"
    assert contents(tmp_path / "out") == {DUMP: CONTENT}


def test_a_run_killed_after_the_last_byte_is_finished(dump_command, traffic, tmp_path):
    (write_files(tmp_path / "out") / f".{DUMP}.part").write_bytes(CONTENT)
    traffic[0].append("whole")
    run(dump_command, tmp_path)
    assert contents(tmp_path / "out") == {DUMP: CONTENT}

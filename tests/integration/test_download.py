import hashlib
import random
import re
import shutil
import threading
import time
import zipfile
from email.utils import formatdate
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.preprocess import download
from support import SHARED, contents, needs_shared, refusal, run, write_files

DUMP = "zh_yuewiki-20240601-pages-articles.xml.bz2"
CONTENT = random.Random(0).randbytes(4000)
NO_WAITS = "from fairseq_wlm.preprocess import fetching; fetching.FIRST_WAIT_SECONDS = 0"


class Handler(SimpleHTTPRequestHandler):
    """Serves the folder, and answers each request for the dump with the next of `faults`."""

    def __init__(self, faults, seen, *arguments, **options):
        self.faults, self.seen = faults, seen
        super().__init__(*arguments, **options)

    def do_GET(self):
        if not (self.path.endswith(DUMP) and self.faults):
            return super().do_GET()
        fault = self.faults.pop(0)
        self.seen.append((time.time(), self.headers))
        start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start == len(CONTENT):
            fault = (416, None)
        if isinstance(fault, tuple):
            self.send_response(fault[0])
            if fault[1]:
                self.send_header("Retry-After", fault[1])
            return self.end_headers()
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        self.wfile.write(CONTENT[start : start + 100 if fault == "cut" else None])


@pytest.fixture
def traffic():
    """The faults to come, and the time and headers of each request that met one."""
    return [], []


@pytest.fixture
def site(tmp_path, traffic):
    """A folder, and the address on loopback that serves it."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(Handler, *traffic, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def publish_dump(folder, content, listed):
    wiki = folder / "zh_yuewiki"
    write_files(wiki / "20240601")
    (wiki / "20240601" / DUMP).write_bytes(content)
    sums = f"{'0' * 40}  {DUMP.replace('articles', 'articles-multistream')}\n"
    sums += f"{hashlib.sha1(listed).hexdigest()}  {DUMP}\n"
    (write_files(wiki / "latest") / "zh_yuewiki-latest-sha1sums.txt").write_text(sums)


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
    ],
)
def test_a_failed_download_leaves_nothing(site, tmp_path, arguments, message):
    folder, address = site
    publish_dump(folder, b"artic", listed=b"articles")
    write_files(folder / "train", seq_in="not atis\n")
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


@needs_shared
def test_atis_matches_its_checksums(site, tmp_path):
    folder, address = site
    shutil.copytree(SHARED / "atis", folder / "atis", copy_function=shutil.copyfile)
    run(f"wlm download atis --mirror {address}/atis --out out", tmp_path)
    sizes = [len(read_utterances(tmp_path / "out" / split)) for split in ("train", "dev", "test")]
    assert sizes == [4478, 500, 893]


@needs_shared
def test_the_harsh_set_is_rebuilt_from_an_archive_laid_out_as_its_source(
    site, tmp_path, monkeypatch
):
    folder, address = site
    shutil.copytree(SHARED / "atis", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    folder.chmod(0o755)
    harsh = SHARED / "atis_asr" / "harsh"
    with zipfile.ZipFile(folder / "atis.zip", "w") as archive:
        for theirs, ours in {"train": "dev", "valid": "train", "test": "test"}.items():
            archive.write(harsh / ours / "seq.in", f"atis/{theirs}/text_original.txt")
            archive.write(harsh / ours / "hyp.txt", f"atis/{theirs}/en.classification.txt")
    command = f"wlm download atis-asr --mirror {address} --out out"
    assert "does not match its checksum" in refusal(command, tmp_path)

    digest = hashlib.sha256((folder / "atis.zip").read_bytes()).hexdigest()
    monkeypatch.setattr(download, "ATIS_ASR_SHA256", digest)
    download.download_atis_asr(tmp_path / "out", address)
    for file in harsh.glob("*/*"):
        assert (tmp_path / "out" / file.relative_to(harsh)).read_bytes() == file.read_bytes()

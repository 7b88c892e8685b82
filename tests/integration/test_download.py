import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.preprocess import download
from support import SHARED, needs_shared, refusal, run, write_files

DUMP = "zh_yuewiki-20240601-pages-articles.xml.bz2"


@pytest.fixture
def site(tmp_path):
    """A folder, and the address on loopback that serves it."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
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

import bz2
import gzip
import io
import lzma
import re
import tarfile
from datetime import time
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats import lines as lines_module
from fairseq_wlm.formats.lines import LONGEST_LINE, read_lines
from writers import workbook

TEXT = "café\n\none\u2028line\n"


def tarred(form):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w", format=form) as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.rstrip().encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        gzip.compress(TEXT.encode(), mtime=0),
        bz2.compress(b"caf") + bz2.compress(TEXT[3:].encode()),
        lzma.compress(TEXT.encode("utf-16")),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
    ],
    ids=["plain", "unended", "bom", "utf-16", "crlf", "gzip", "multistream", "xz", "le", "be"],
)
def test_a_file_is_recognised_by_its_content(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert list(read_lines(tmp_path / "file")) == [(1, "café"), (2, ""), (3, "one\u2028line")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("café\n".encode() * 30_000 + b"caf\xe9\n", "line 30001: byte 0xe9 is not UTF-8"),
        ("ok\ncafé\n".encode("utf-8-sig") + b"caf\xe9\n", "line 3: byte 0xe9 is not UTF-8"),
        (bytes(range(256)), "holds binary data"),
        (b"PAR1\x15\x04\x15", "a Parquet file"),
        (tarred(tarfile.GNU_FORMAT), "a tar archive"),
        (gzip.compress(tarred(tarfile.PAX_FORMAT), mtime=0), "a tar archive"),
        (b"fine\n" + b"a" * (LONGEST_LINE + 1), "line 2: longer than the limit of 10,000,000"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "damaged or cut short"),
        (bz2.compress(TEXT.encode())[:-9], "damaged or cut short"),
        (b"PK\x03\x04...", "zip archive"),
    ],
    ids=[
        "mixed",
        "marked",
        "binary",
        "parquet",
        "tar",
        "tgz",
        "long",
        "cut gzip",
        "cut bzip2",
        "zip",
    ],
)
def test_an_unreadable_file_is_refused(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(WlmError, match=message):
        list(read_lines(tmp_path / "file"))


def test_windows_1252_is_read_with_a_warning(tmp_path, caplog):
    lines = ["plain", "ouvre la liste “créée hier”", "ajoute un café à €5", "…"]
    (tmp_path / "file").write_bytes("\r\n".join(lines).encode("cp1252"))
    assert [line for _, line in read_lines(tmp_path / "file")] == lines
    assert "read as Windows-1252: line 2" in caplog.text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("shift_jis", "音楽をかけて\n明日の天気は"),
        ("gbk", "播放 jazz 音乐\n明天天气怎么样"),
        ("cp1250", "zagraj muzykę\nwłącz światło"),
        ("cp1251", "включи музыку\nкакая завтра погода"),
        ("cp1252", "où est le café le plus proche\nune question naïve, mais très utile"),
        ("cp1252", "5 €"),
    ],
)
@pytest.mark.parametrize("ascii_lines", [0, 50_000])
def test_a_code_page_is_read_wherever_it_first_shows(tmp_path, encoding, text, ascii_lines):
    (tmp_path / "file").write_bytes(("yes\n" * ascii_lines + text).encode(encoding))
    assert [line for _, line in read_lines(tmp_path / "file")][ascii_lines:] == text.split("\n")


@pytest.mark.parametrize("text", ["a naïve café", "“créée” €5", 'né;"to to x;y";B-où O O'])
def test_words_that_fit_several_code_pages_are_shown_as_they_were_read(tmp_path, caplog, text):
    (tmp_path / "file").write_bytes(text.encode("cp1252"))
    ((_, line),) = read_lines(tmp_path / "file")
    (warning,) = caplog.messages
    encoding, example = re.search(r"read as (\S+): line 1 has '(.+)'\.", warning).groups()
    assert line == text.encode("cp1252").decode(encoding)
    assert line.endswith(example)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ascii_lines", [5, 10_000, 100_000])
@pytest.mark.parametrize("last", ["é", "GIF89a à", '<meta charset="koi8-r"> 東'])
def test_unicode_is_read_however_late_it_shows(tmp_path, caplog, encoding, ascii_lines, last):
    (tmp_path / "file").write_bytes(("yes\n" * ascii_lines + last).encode(encoding))
    assert list(read_lines(tmp_path / "file"))[-1] == (ascii_lines + 1, last)
    assert not caplog.messages


def test_a_stray_nul_does_not_make_utf8_a_code_page(tmp_path):
    (tmp_path / "file").write_bytes(("a\0\n" + "yes\n" * 100_000 + "é").encode())
    assert list(read_lines(tmp_path / "file"))[-1][1] == "é"


def test_a_workbook_is_its_one_sheet(tmp_path):
    rows = [[], ["id", "text"], [7, '"on"'], [2.5, "two\nlines"], [True, time(7, 30)]]
    (tmp_path / "file").write_bytes(workbook(rows, []))
    lines = [line for _, line in read_lines(tmp_path / "file")]
    assert lines == ["\t", "id\ttext", '7\t"""on"""', "2.5\ttwo lines", "TRUE\t07:30"]
    (tmp_path / "file").write_bytes(workbook(rows, rows))
    with pytest.raises(WlmError, match="has the sheets 'Sheet', 'Sheet1'"):
        list(read_lines(tmp_path / "file"))


@given(
    st.lists(st.text("aé 東😀\u2028\x85\t"), max_size=8),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.integers(4, 20),
)
def test_lines_do_not_depend_on_where_a_read_ends(tmp_path_factory, lines, ending, encoding, size):
    path = tmp_path_factory.getbasetemp() / "lines"
    path.write_bytes("".join(line + ending for line in lines).encode(encoding))
    with patch.object(lines_module, "_BLOCK_BYTES", size):
        assert list(read_lines(path)) == list(enumerate(lines, 1))


@pytest.mark.parametrize("offset", range(3))
def test_a_very_long_line_of_utf8_is_not_taken_for_another_encoding(tmp_path, offset):
    line = "a" * offset + "東京へ" * (lines_module._BLOCK_BYTES // 4)
    (tmp_path / "file").write_bytes(line.encode())
    assert list(read_lines(tmp_path / "file")) == [(1, line)]


@pytest.mark.parametrize("text", ["OTTO möchte Tee", "ID3 für mich", "%PDF-1.7 is a café"])
def test_text_that_begins_like_a_binary_format_is_text(tmp_path, text):
    (path := tmp_path / "lines.txt").write_text(text + "\n", encoding="utf-8")
    assert list(read_lines(path)) == [(1, text)]

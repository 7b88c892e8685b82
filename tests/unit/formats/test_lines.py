import bz2
import gzip
import lzma

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.lines import read_lines

TEXT = "café\n\none\u2028line\n"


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
    ],
    ids=["plain", "unended", "bom", "utf-16", "crlf", "gzip", "multistream", "xz"],
)
def test_a_file_is_recognised_by_its_content(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert list(read_lines(tmp_path / "file")) == [(1, "café"), (2, ""), (3, "one\u2028line")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"fine\ncaf\xe9\n", "file, line 2: byte 0xe9 is not UTF-8"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "damaged or cut short"),
        (bz2.compress(TEXT.encode())[:-9], "damaged or cut short"),
        (b"PK\x03\x04...", "zip archive"),
    ],
    ids=["latin-1", "cut gzip", "cut bzip2", "zip"],
)
def test_an_unreadable_file_is_refused(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(WlmError, match=message):
        list(read_lines(tmp_path / "file"))

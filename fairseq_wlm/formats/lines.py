"""The one place where a user's file becomes lines of text."""

import bz2
import codecs
import gzip
import io
import itertools
import logging
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.workbook import LARGEST_WORKBOOK, workbook_as_tsv
from fairseq_wlm.progress import Advance

logger = logging.getLogger(__name__)

NumberedLines = Iterator[tuple[int, str]]

STANDARD_INPUT = Path("-")
LONGEST_LINE = 10_000_000
LONGEST_JSON_LINE = 250_000_000  # A whole data set is often saved as one line of JSON.

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_ZIP = b"PK\x03\x04"
_UNPACK = "Unpack it, or use gzip, bzip2 or xz."
_REFUSED = {
    rb"\x28\xb5\x2f\xfd": f"a zstd archive. {_UNPACK}",
    rb"7z\xbc\xaf": f"a 7z archive. {_UNPACK}",
    rb"(?s).{257}ustar(\x0000|  \x00)": "a tar archive. Unpack it, and name the files in it.",
    rb"PAR1(?![ -~])": "a Parquet file. Save it as JSON Lines or CSV, as pandas can.",
    rb"\xd0\xcf\x11\xe0": "an .xls or encrypted workbook. Save it as .xlsx, with no password.",
}
_BLOCK_BYTES = 1 << 17
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


def read_lines(
    path: Path, advance: Advance | None = None, longest: int = LONGEST_LINE
) -> NumberedLines:
    """Yield (line number, line without its ending), decompressing and decoding by content.

    `-` is standard input. `advance` is told how many bytes of the file have been read.
    """
    return enumerate(itertools.chain.from_iterable(_read_blocks(path, advance, longest)), 1)


def read_all_lines(path: Path) -> list[str]:
    """The lines of a whole file, which may be JSON and so have very long ones."""
    return [line for _, line in read_lines(path, longest=LONGEST_JSON_LINE)]


def is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


def shown_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


class TextFile:
    """An open file or pipe, whose lines are read in blocks and so in constant memory."""

    def __init__(self, path: Path, longest: int = LONGEST_LINE) -> None:
        """`longest` is the limit on a line of JSON. Any other line's is `LONGEST_LINE`."""
        self._path, self._name, self._longest = path, shown_name(path), longest
        self._raw = sys.stdin.buffer if path == STANDARD_INPUT else _open(path)
        self._encoding: str | None = None

    def __enter__(self) -> "TextFile":
        return self

    def __exit__(self, *_: object) -> None:
        if self._path != STANDARD_INPUT:
            self._raw.close()

    def rewind(self) -> None:
        """Have `blocks` start again from the first line, which a pipe cannot."""
        self._raw.seek(0)

    def blocks(self, advance: Advance | None = None) -> Iterator[list[str]]:
        """Yield the lines, as many at a time as have arrived."""
        raw, name = self._raw, self._name
        done = reported = 0
        try:
            for lines in _split_lines(self._decode(_unpack(raw, name)), self._longest):
                yield [line.removeprefix("\ufeff") for line in lines]  # Joined files have one each.
                done += len(lines)
                if advance and raw.seekable():
                    advance(raw.tell() - reported)
                    reported = raw.tell()
        except _TooLongError as error:
            problem = f"longer than the limit of {error} characters. Split it into shorter lines."
            raise LineError(name, done + 1, problem) from None
        except UnicodeDecodeError as error:
            problem = (
                f"byte 0x{error.object[error.start]:02x} is not {error.encoding.upper()} text, so "
                "the file mixes encodings, is damaged or holds no text. Save all of it as UTF-8."
            )
            raise LineError(name, done + 1, problem) from error
        except (EOFError, OSError, UnicodeError, lzma.LZMAError, zlib.error) as error:
            problem = f"the file is damaged or cut short ({error}). Get it again."
            raise LineError(name, done + 1, problem) from error

    def _decode(self, stream: Any) -> Iterator[str]:
        # `read1` waits for no more than is there, so a pipe's lines come as they are written.
        read = stream.read if self._raw.seekable() else stream.read1
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line = 1
        # ASCII needs no encoding, so one is named only when other bytes arrive, however late.
        while (content := read(_BLOCK_BYTES)) and content.isascii() and b"\0" not in content:
            line += content.count(b"\n")
            yield newlines.decode(content.decode())
        if content and not content.rstrip(b"\0").endswith((b"\n", b"\r")):
            content += stream.readline(_BLOCK_BYTES)
        if content and not self._encoding:
            self._encoding = _encoding_of(content, self._name, line)
        encoding = self._encoding or "ascii"
        decoder = codecs.getincrementaldecoder(encoding)()
        while content:
            try:
                yield newlines.decode(decoder.decode(content))
            except UnicodeDecodeError as error:
                yield newlines.decode(error.object[: error.start].decode(encoding))
                raise
            content = read(_BLOCK_BYTES)
        yield newlines.decode(decoder.decode(b"", final=True), final=True)


def _read_blocks(path: Path, advance: Advance | None, longest: int) -> Iterator[list[str]]:
    with TextFile(path, longest) as file:
        yield from file.blocks(advance)


class _TooLongError(Exception):
    pass


def _split_lines(texts: Iterator[str], longest: int) -> Iterator[list[str]]:
    unended: list[str] = []
    length = 0
    for text in texts:
        first, *later = text.split("\n")
        unended += [first] if first else []
        length += len(first)
        if length > LONGEST_LINE:
            limit = longest if unended[0].lstrip("\ufeff \t")[:1] in ("[", "{") else LONGEST_LINE
            if length > limit:
                raise _TooLongError(f"{limit:,}")
        if later:
            last = later.pop()
            yield ["".join(unended), *later]
            unended, length = [last] if last else [], len(last)
    if "".join(unended) not in ("", "\ufeff"):
        yield ["".join(unended)]


def _encoding_of(content: bytes, name: str, first_line: int) -> str:
    """The encoding that chardet names for a block, with a warning if it is a legacy code page."""
    import chardet

    if content.startswith(codecs.BOM_UTF8):  # The file says what it is, so a bad byte is damage.
        return "utf-8"
    encoding = chardet.detect(
        _after_ascii_lines(content),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,  # The rest of the file may use characters that this block does not.
    )["encoding"]
    if encoding is None:
        raise WlmError(f"{name} holds binary data, not text. Name a text file.")
    if encoding.lower().startswith("utf"):
        return encoding
    text = content.decode(encoding, "replace")
    if not (example := re.search(r"[^\0-\x7f].{0,25}", text)):  # ASCII, with a stray NUL.
        return "utf-8"
    line = first_line + text.count("\n", 0, example.start())
    message = "%s is not UTF-8, so it is read as %s: line %d has %r. If not, save it as UTF-8."
    logger.warning(message, name, encoding, line, example[0].strip())
    return encoding


def _after_ascii_lines(content: bytes) -> bytes:
    """The block from the line break before its first line beyond ASCII.

    So it does not matter where the block began, and chardet takes no first word, such as `OTTO`,
    for the signature of a binary format.
    """
    first = _BEYOND_ASCII.search(content)
    if not first or first.start() == 0 or b"\0" in content:  # In UTF-16, no line is ASCII.
        return content
    return b"\n" + content[content.rfind(b"\n", 0, first.start()) + 1 :]


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except IsADirectoryError as error:
        raise WlmError(f"{path} is a folder. Name a text file.") from error
    except OSError as error:
        raise WlmError(f"cannot read {path}: {error.strerror}. Check the path.") from error


def _unpack(stream: Any, name: str) -> Any:
    for magic, decompress in _DECOMPRESSORS.items():
        if re.match(magic, stream.peek(16)):
            stream = decompress(stream)
            break
    head = stream.peek(512)
    for magic, problem in _REFUSED.items():
        if re.match(magic, head):
            raise WlmError(f"{name} is {problem}")
    if head.startswith(_ZIP):
        return io.BytesIO(workbook_as_tsv(stream.read(LARGEST_WORKBOOK), name))
    return stream

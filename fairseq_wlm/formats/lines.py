"""The one place where a user's file becomes lines of text."""

import bz2
import codecs
import functools
import gzip
import io
import itertools
import logging
import lzma
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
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
_HEAD_START = {"Windows-1252": 0.02}  # A few accents fit several code pages about equally well.
_BLOCK_BYTES = 1 << 17
_kept_pipes: dict[Path, list[str]] = {}


def read_lines(
    path: Path, advance: Advance | None = None, longest: int = LONGEST_LINE
) -> NumberedLines:
    """Yield (line number, line without its ending), decompressing and decoding by content.

    `-` is standard input. `advance` is told how many bytes of the file have been read.
    """
    return enumerate(itertools.chain.from_iterable(_read_blocks(path, advance, longest)), 1)


def read_all_lines(path: Path) -> list[str]:
    """For a reader that holds the whole file, which may be JSON."""
    return [line for _, line in read_lines(path, longest=LONGEST_JSON_LINE)]


def read_checked_blocks(path: Path, longest: int = LONGEST_LINE) -> Iterator[list[str]]:
    """For a command that answers line by line: the lines, as many at a time as have arrived.

    A file's bad line is found before there is any output. A pipe can be read only once, so there
    the error comes when the line does.
    """
    if not is_pipe(path):
        deque(_read_blocks(path, longest=longest), maxlen=0)
    return _read_blocks(path, longest=longest)


def is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()


@contextmanager
def keeping_pipes(*paths: Path) -> Iterator[None]:
    """Within the block, each of these that is a pipe can be read as often as a file."""
    try:
        _kept_pipes.update({path: read_all_lines(path) for path in paths if is_pipe(path)})
        yield
    finally:
        _kept_pipes.clear()


def can_reread(path: Path) -> bool:
    return path in _kept_pipes or (path.is_file() and not is_pipe(path))


def shown_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def _read_blocks(
    path: Path, advance: Advance | None = None, longest: int = LONGEST_LINE
) -> Iterator[list[str]]:
    if path in _kept_pipes:
        yield _kept_pipes[path]
        return
    name = shown_name(path)
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(_open(path))
        done = reported = 0
        try:
            for lines in _split_lines(_decode(_unpack(raw, name), raw.seekable(), name), longest):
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


def _decode(stream: Any, is_file: bool, name: str) -> Iterator[str]:
    """`read1` waits for no more than is there, so a pipe's lines come as they are written."""
    read = stream.read if is_file else stream.read1
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    while (content := read(_BLOCK_BYTES)) and content.isascii() and b"\0" not in content:
        line += content.count(b"\n")
        yield newlines.decode(content.decode())
    rest = b""
    if content and not content.rstrip(b"\0").endswith((b"\n", b"\r")):
        content += (rest := stream.readline(_BLOCK_BYTES))
    is_cut = len(rest) == _BLOCK_BYTES and not rest[-1:].isascii()
    encoding = _encoding_of(content, is_cut, name, line) if content else "ascii"
    decoder = codecs.getincrementaldecoder(encoding)()
    while content:
        try:
            yield newlines.decode(decoder.decode(content))
        except UnicodeDecodeError as error:
            yield newlines.decode(error.object[: error.start].decode(encoding))
            raise
        content = read(_BLOCK_BYTES)
    yield newlines.decode(decoder.decode(b"", final=True), final=True)


def _encoding_of(content: bytes, is_cut: bool, name: str, first_line: int) -> str:
    import chardet

    if content.startswith(codecs.BOM_UTF8):  # The file says what it is, so a bad byte is damage.
        return "utf-8"
    # Words of ASCII fit every code page, and would drown the evidence of the others.
    words = b" ".join(word for word in re.split(rb'[\s",:;]+', content) if not word.isascii())
    # chardet forgives a character that is cut at the very end, which only a cut line may have.
    sample = content if b"\0" in content else words + b" " * (not is_cut)
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(sample, True, encoding_era=era, max_bytes=len(sample))
    best = max(guesses, key=lambda g: g["confidence"] + _HEAD_START.get(g["encoding"] or "", 0))
    if (encoding := best["encoding"]) is None:
        raise WlmError(f"{name} holds binary data, not text. Name a text file.")
    text = content.decode(encoding, "replace")
    if not encoding.lower().startswith("utf") and (first := re.search(r"[^\0-\x7f].{0,25}", text)):
        line = first_line + text.count("\n", 0, first.start())
        message = "%s is not UTF-8, so it is read as %s: line %d has %r. If not, save it as UTF-8."
        _warn_once(message, name, encoding, line, first[0].strip())
    return encoding


_warn_once = functools.cache(logger.warning)  # A file is checked before it is read.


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

"""The one place where a user's file becomes lines of text."""

import bz2
import gzip
import io
import itertools
import lzma
import re
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.encoding import LineChecker, decoder_for
from fairseq_wlm.progress import Advance

NumberedLines = Iterator[tuple[int, str]]

STANDARD_INPUT = Path("-")
LONGEST_LINE = 10_000_000
LONGEST_JSON_LINE = 250_000_000  # A whole data set is often saved as one line of JSON.

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_OTHER_ARCHIVES = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"7z\xbc\xaf": "7z"}
_BLOCK_BYTES = 1 << 17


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
    if path != STANDARD_INPUT and not (path.is_fifo() or path.is_char_device()):
        deque(_read_blocks(path, longest=longest), maxlen=0)
    return _read_blocks(path, longest=longest)


def read_checked_lines(path: Path) -> Iterator[str]:
    return itertools.chain.from_iterable(read_checked_blocks(path))


def _read_blocks(
    path: Path, advance: Advance | None = None, longest: int = LONGEST_LINE
) -> Iterator[list[str]]:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    check = LineChecker(name)
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(_open(path))
        done = reported = 0
        try:
            for lines in _split_lines(_decode(_decompress(raw, name), raw.seekable()), longest):
                block: list[str] = []
                try:
                    block.extend(map(check, itertools.count(done + 1), lines))
                except LineError:
                    yield block
                    raise
                yield block
                done += len(block)
                if advance and raw.seekable():
                    advance(raw.tell() - reported)
                    reported = raw.tell()
        except _TooLongError as error:
            problem = f"longer than the limit of {error} characters. Split it into shorter lines."
            raise LineError(name, done + 1, problem) from None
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


def _decode(stream: Any, is_file: bool) -> Iterator[str]:
    """`read1` waits for no more than is there, so a pipe's lines come as they are written."""
    read = stream.read if is_file else stream.read1
    content = read(_BLOCK_BYTES)
    decoder = decoder_for(content)
    while content:
        yield decoder.decode(content)
        content = read(_BLOCK_BYTES)
    yield decoder.decode(b"", final=True)


def _open(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except IsADirectoryError as error:
        raise WlmError(f"{path} is a folder. Name a text file.") from error
    except OSError as error:
        raise WlmError(f"cannot read {path}: {error.strerror}. Check the path.") from error


def _decompress(raw: Any, name: object) -> Any:
    head = raw.peek(16)
    for magic, kind in _OTHER_ARCHIVES.items():
        if head.startswith(magic):
            remedy = "Unpack it (or save a workbook as CSV), or use gzip, bzip2 or xz."
            raise WlmError(f"{name} is a {kind} archive. {remedy}")
    for magic, decompress in _DECOMPRESSORS.items():
        if re.match(magic, head):
            return decompress(raw)
    return raw

"""The one place where a user's file becomes lines of text."""

import bz2
import codecs
import gzip
import io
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
from fairseq_wlm.progress import Advance

NumberedLines = Iterator[tuple[int, str]]

STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_OTHER_ARCHIVES = {b"PK\x03\x04": "zip", b"\x28\xb5\x2f\xfd": "zstd", b"7z\xbc\xaf": "7z"}
# Undecodable bytes arrive as lone surrogates, so that the error can name their line.
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")


def read_lines(path: Path, advance: Advance | None = None) -> NumberedLines:
    """Yield (line number, line without its ending), decompressing and decoding by content.

    `-` is standard input. `advance` is told how many bytes of the file have been read.
    """
    name = "standard input" if path == STANDARD_INPUT else path
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(_open(path))
        number = reported = 0
        try:
            text = stack.enter_context(_decode(_decompress(raw, name)))
            for number, line in enumerate(text, 1):
                if bad := _NOT_TEXT.search(line):
                    raise LineError(
                        name,
                        number,
                        f"byte 0x{ord(bad[0]) & 0xFF:02x} is not UTF-8 text. "
                        "Save the file as UTF-8.",
                    )
                yield number, line.rstrip("\n").removeprefix("\ufeff" if number == 1 else "")
                if advance and number % 256 == 0 and raw.seekable():
                    advance(raw.tell() - reported)
                    reported = raw.tell()
        except (EOFError, OSError, UnicodeError, lzma.LZMAError, zlib.error) as error:
            raise LineError(
                name, number + 1, f"the file is damaged or cut short ({error}). Get it again."
            ) from error
        if advance and raw.seekable():
            advance(raw.tell() - reported)


def read_checked_lines(path: Path) -> Iterator[str]:
    """For a command that answers line by line: find a bad line before there is any output.

    A pipe can be read only once, so there the error comes when the line does.
    """
    if path != STANDARD_INPUT and not (path.is_fifo() or path.is_char_device()):
        deque(read_lines(path), maxlen=0)
    return (line for _, line in read_lines(path))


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
            raise WlmError(f"{name} is a {kind} archive. Unpack it, or use gzip, bzip2 or xz.")
    for magic, decompress in _DECOMPRESSORS.items():
        if re.match(magic, head):
            return decompress(raw)
    return raw


def _decode(stream: Any) -> io.TextIOWrapper:
    if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return io.TextIOWrapper(stream, encoding="utf-16")
    return io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape")

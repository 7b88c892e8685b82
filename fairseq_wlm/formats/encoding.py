"""Which of UTF-8, UTF-16 and Windows-1252 a file is in."""

import codecs
import logging
import re
from contextlib import suppress
from io import IncrementalNewlineDecoder

from fairseq_wlm.errors import LineError

logger = logging.getLogger(__name__)

_UTF_16 = {
    rb"\xff\xfe|\xfe\xff": "utf-16",
    rb"[^\0]\0[^\0]\0": "utf-16-le",
    rb"\0[^\0]\0[^\0]": "utf-16-be",
}
# Bytes that are not UTF-8 arrive as lone surrogates, so that they can be judged line by line.
_NOT_UTF_8 = re.compile("[\x00\udc80-\udcff]")
# Western text has its accents one or two at a time. Other scripts' code pages have long runs.
_ANOTHER_SCRIPT = re.compile(rb"[\xa1-\xff]{4}|\0")


def decoder_for(head: bytes) -> IncrementalNewlineDecoder:
    encoding = next((name for start, name in _UTF_16.items() if re.match(start, head)), "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    return IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)


class LineChecker:
    """The first line beyond ASCII settles it between UTF-8 and Windows-1252."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_utf_8: bool | None = None
        self._settled_at = 0

    def __call__(self, number: int, line: str) -> str:
        if line.isascii() and "\0" not in line:
            return line
        bad = _NOT_UTF_8.search(line)
        is_first = self._is_utf_8 is None
        if is_first:
            self._is_utf_8, self._settled_at = not bad, number
        if self._is_utf_8 != (not bad) and "\0" not in line:
            raise LineError(
                self._name,
                number,
                f"only one of this and line {self._settled_at} is UTF-8, so the file mixes "
                "encodings or is damaged. Save all of it as UTF-8.",
            )
        if not bad:
            return line.removeprefix("\ufeff")  # Files that were joined have one each.
        raw = line.encode(errors="surrogateescape")
        if not _ANOTHER_SCRIPT.search(raw) and (not is_first or re.search(rb"\w", raw)):
            with suppress(UnicodeDecodeError):
                line = raw.decode("cp1252")
                if is_first:
                    message = "%s is not UTF-8, so it is read as Windows-1252: line %d has %r."
                    logger.warning(message, self._name, number, line[bad.start() :][:20])
                return line
        raise LineError(
            self._name,
            number,
            f"byte 0x{ord(bad[0]) & 0xFF:02x} is not UTF-8 text, and the line does not look like "
            "Windows-1252. Save the file as UTF-8.",
        )

"""The transcripts of a file, with its format and its timed segments."""

import logging
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.formats.detection import AnyFormat, Format
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.text.transcript import Transcript

logger = logging.getLogger(__name__)


class Use(Enum):
    """The purpose for which a file is read."""

    TEXT = auto()
    ONE_SIDE = auto()  # Of pairs. sclite's markup stays in, to be resolved against the other side.
    BOTH_SIDES = auto()


class Segment(NamedTuple):
    """A stretch of a recording: a subtitle's cue, an STM segment, a CTM word, and so on."""

    text: str
    start: float | None = None  # In seconds.
    end: float | None = None
    recording: str = ""  # Its name, where a file has several.
    line: int = 0


class TranscriptFile(NamedTuple):
    path: Path
    form: AnyFormat | None  # None for a folder.
    transcripts: Sequence[Transcript]
    segments: Sequence[Segment] = ()  # If the file is of whole recordings.
    details: str = ""  # Of how it was read.

    @property
    def description(self) -> str:
        return ", ".join(filter(None, (self.form and self.form.description, self.details)))

    def announce(self) -> None:
        """Say how the file is read, so that a wrong reading is not a silent one."""
        has_ids = self.form in (Format.KALDI, Format.TRN)
        remedy = " If those are words and not ids, add --plain." if has_ids else ""
        logger.info("Reading %s as %s.%s", shown_name(self.path), self.description, remedy)

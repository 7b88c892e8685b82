"""The hook by which an extension, or a user's plugin, adds a file format.

    register_format(
        RegisteredFormat(
            name="chat",
            description="a chat log",
            recognises=lambda path, lines: lines[0] == "#chat",
            read_transcripts=lambda source: [Transcript((line,)) for line in source.lines[1:]],
        )
    )

`import fairseq_wlm` loads this module. So it lies outside `formats`, which a program that only
serves a model never loads, and it imports nothing that is slow.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fairseq_wlm.formats.labelled.collector import Collector
    from fairseq_wlm.formats.source import Source
    from fairseq_wlm.text.transcript import Transcript


class RegisteredFormat(NamedTuple):
    """A file format: how it is recognised, and a reader for each use that it has."""

    name: str
    """Its short name, as `wlm inspect` prints it."""

    description: str
    """The words that name it in a message, as in "Reading a.txt as ..."."""

    recognises: Callable[[Path, Sequence[str]], bool]
    """The test of a file's path and lines, which may be only its first lines. One is not blank.

    It comes before those of the built-in formats, so it must ask for a sure signature.
    """

    read_transcripts: Callable[[Source], Sequence[Transcript]] | None = None
    """The reader of text, for `predict`, `correct`, `align`, `prepare-text` and the like."""

    read_labelled: Callable[[Sequence[str], Collector], None] | None = None
    """The reader of labelled data, which adds the utterances of the lines to the collector."""

    read_pairs: Callable[[Source, Source], Sequence[Transcript]] | None = None
    """The reader of a corrector's pairs, given a noisy file in this format and its references."""

    read_documents: Callable[[Source], Iterable[str]] | None = None
    """The reader of text to pre-train on, if that differs from the file's transcripts."""

    recognises_folder: Callable[[Source], bool] | None = None
    """The test of a folder whose files together are one labelled split."""

    read_folder: Callable[[Source], Collector] | None = None
    """The reader of such a folder, which returns a finished collector."""


_FORMATS: dict[str, RegisteredFormat] = {}


def register_format(form: RegisteredFormat) -> None:
    """Have this program's readers recognise a format. It replaces any of the same name."""
    if not (form.read_transcripts or form.read_labelled):
        raise ValueError(f"the format {form.name!r} needs read_transcripts or read_labelled")
    if bool(form.recognises_folder) != bool(form.read_folder):
        raise ValueError(f"the format {form.name!r} needs recognises_folder with read_folder")
    _FORMATS[form.name] = form


def registered_formats() -> list[RegisteredFormat]:
    """The added formats, in the order in which they are tried."""
    return list(_FORMATS.values())

"""Text and recogniser output: the one reader, which gives a `Transcript` for each utterance."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.format_registry import RegisteredFormat
from fairseq_wlm.formats.columns import AS_DETECTED, LABELS, MissingColumnError, ReadAs, has_any
from fairseq_wlm.formats.detection import AnyFormat, Format
from fairseq_wlm.formats.ids import is_like_id
from fairseq_wlm.formats.json_lines import read_objects
from fairseq_wlm.formats.labelled import as_labelled, read_file
from fairseq_wlm.formats.lines import (
    LONGEST_JSON_LINE,
    TextFile,
    is_pipe,
    shown_name,
)
from fairseq_wlm.formats.records import Record
from fairseq_wlm.formats.signatures import TRN
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.table import find_header, single_column
from fairseq_wlm.formats.transcripts.alternations import first_path
from fairseq_wlm.formats.transcripts.file import Segment, TranscriptFile, Use
from fairseq_wlm.formats.transcripts.folders import read_folder
from fairseq_wlm.formats.transcripts.recognisers import is_interim
from fairseq_wlm.formats.transcripts.records import (
    labelled_transcripts,
    read_record_file,
    transcript_of,
)
from fairseq_wlm.formats.transcripts.sides import Sides
from fairseq_wlm.formats.transcripts.subtitles import read_cues
from fairseq_wlm.formats.transcripts.timed import read_timed
from fairseq_wlm.text.transcript import Transcript

OF_SCLITE = (Format.TRN, Format.STM)  # These may have alternations and optional words.
_LINE_BY_LINE = (Format.PLAIN, Format.KALDI, Format.TRN)


class TranscriptFormat(str, Enum):
    """A choice of --reference-format and --hypotheses-format."""

    PLAIN = "plain"
    KALDI = "kaldi"
    TRN = "trn"
    STM = "stm"
    CTM = "ctm"
    CSV = "csv"
    JSON = "json"
    SUBTITLES = "subtitles"
    LABELLED = "labelled"


def read_transcripts(
    given: Path | Source,
    form: TranscriptFormat | None = None,
    read_as: ReadAs = AS_DETECTED,
    use: Use = Use.TEXT,
) -> TranscriptFile:
    """Read a file in any format, a labelled split, or a folder with a file for each utterance."""
    source = Source.of(given)
    if source.path.is_dir():
        return read_folder(source)
    if form is TranscriptFormat.LABELLED:
        found = labelled_transcripts(read_file(source).rows)
        return TranscriptFile(source.path, None, found, details="labelled utterances")
    chosen = Format[form.name] if form else format_of(source, read_as)
    return parse_transcripts(source, chosen, read_as, use, is_guess=form is None)


def stream_transcripts(
    path: Path, read_as: ReadAs = AS_DETECTED, has_tabs: bool = False
) -> Iterator[TranscriptFile]:
    """Yield a file in parts: lines of text or JSON as they arrive, and other formats whole.

    With `has_tabs`, as for a model of sentence pairs, columns with no header are plain lines.
    """
    if path.is_dir():
        yield announced(read_folder(Source(path)))
    else:
        with TextFile(path, LONGEST_JSON_LINE) as file:
            yield from _stream_file(path, file, read_as, has_tabs)


def _stream_file(
    path: Path, file: TextFile, read_as: ReadAs, has_tabs: bool
) -> Iterator[TranscriptFile]:
    blocks = file.blocks()
    head = next(blocks, [])
    form = format_of(Source(path, head), read_as)
    form = Format.PLAIN if has_tabs and form is Format.COLUMNS else form
    sides = _sides_of_json_lines(path, head, read_as) if form is Format.JSON else None
    # Anything but plain text is read whole from a file, so that all of it bears the format out.
    if not (form is Format.PLAIN or (is_pipe(path) and (sides or form in _LINE_BY_LINE))):
        whole = Source(path, [*head, *itertools.chain.from_iterable(blocks)])
        yield announced(parse_transcripts(whole, format_of(whole, read_as), read_as))
        return
    if not is_pipe(path):
        # The one text that is decoded twice: a file's bad line is reported before any output, and
        # the file may not fit in memory. In a pipe, the error comes when the line does.
        deque(blocks, maxlen=0)
        file.rewind()
        blocks = file.blocks()
        head = next(blocks, [])
    if form is not Format.PLAIN:
        TranscriptFile(path, form, ()).announce()
    done = 0
    for block in itertools.chain([head], blocks):
        numbered, done = enumerate(block, done + 1), done + len(block)
        if sides:
            records = (Record.of(path, *each) for each in read_objects(path, numbered))
            named = sides if read_as.columns else None
            found = [transcript_of(each, named) for each in records if not is_interim(each)]
        else:
            found = list(_read_lines(path, numbered, form, is_guess=True))
        found = [first_path(path, each) for each in found] if form in OF_SCLITE else found
        yield TranscriptFile(path, form, found)


def format_of(source: Source, read_as: ReadAs) -> AnyFormat:
    """The format to read a source in: the recognised one, unless --plain or --columns decides."""
    if read_as.plain:
        return Format.PLAIN
    path, lines, form = source.path, source.lines, source.format()
    if not read_as.columns or not any(map(str.strip, lines)):
        return form
    if form in (Format.JSON, Format.CLUE):
        return Format.JSON
    if not (header := find_header(lines, wanted=read_as.columns)):
        raise MissingColumnError(
            f"{shown_name(path)} has no header that names {' and '.join(read_as.columns)}. "
            "Check the names given to --columns."
        )
    return Format.TSV if header.delimiter == "\t" else Format.CSV


def parse_transcripts(
    source: Source,
    form: AnyFormat,
    read_as: ReadAs = AS_DETECTED,
    use: Use = Use.TEXT,
    is_guess: bool = True,
) -> TranscriptFile:
    """Read a file in a given format. If that `is_guess`, a first word unlike an id is an error."""
    path, lines = source.path, source.lines
    if isinstance(form, RegisteredFormat):
        if form.read_transcripts:
            return TranscriptFile(path, form, form.read_transcripts(source))
        return TranscriptFile(path, form, labelled_transcripts(read_file(source, form).rows))
    if form in (Format.CSV, Format.TSV, Format.JSON):
        return read_record_file(source, form, use, read_as.columns)
    if form in (Format.MEDIAWIKI, Format.WIKIEXTRACTOR):
        raise WlmError(f"{path} is {form.value}, which has no utterances. Use `wlm prepare-text`.")
    if form is Format.COLUMNS:
        raise WlmError(
            f"{shown_name(path)} has {form.value}. Name the one to read with --columns, or head "
            "it text. To read each whole line as text, add --plain."
        )
    segments: list[Segment] = []
    if form is Format.SUBTITLES:
        segments = read_cues(path, lines)
        found = [Transcript((cue.text,), line=cue.line) for cue in segments]
    elif form in (Format.STM, Format.CTM):
        found, segments = read_timed(path, lines, form)
    elif labelled := as_labelled(form):
        found = labelled_transcripts(read_file(source, labelled).rows)
    elif form is Format.COLUMN:
        found = list(_read_lines(path, single_column(lines), Format.PLAIN, is_guess))
    else:
        found = list(_read_lines(path, enumerate(lines, 1), form, is_guess))
    if form in OF_SCLITE and use is not Use.ONE_SIDE:
        found = [first_path(path, each) for each in found]
    return TranscriptFile(path, form, found, segments)


def announced(file: TranscriptFile) -> TranscriptFile:
    if file.form is not Format.PLAIN:
        file.announce()
    return file


def _sides_of_json_lines(path: Path, head: Sequence[str], read_as: ReadAs) -> Sides | None:
    """The fields to read, if each line is a whole object with no labels to check; or None."""
    opening = next(line.strip() for line in head if line.strip())
    if opening[0] + opening[-1] != "{}":
        return None
    record = Record.of(path, *next(read_objects(path, enumerate(head, 1))))
    sides = Sides.of([record], named=read_as.columns)
    return sides if any(sides) or not has_any(record.fields, LABELS) else None


def _read_lines(
    path: Path, lines: Iterable[tuple[int, str]], form: AnyFormat, is_guess: bool
) -> Iterator[Transcript]:
    for number, given in lines:
        line = given.strip()
        if form is Format.PLAIN:
            yield Transcript((given,), line=number)
            continue
        if not line or (form is Format.TRN and line.startswith(";;")):
            continue
        id_, text = "", ""
        if form is Format.KALDI:
            if line.count("\t") > 1:
                problem = "several columns. Add a header that names id and text, or add --plain."
                raise LineError(shown_name(path), number, problem)
            id_, text, *_ = *line.split(maxsplit=1), ""
            id_ = id_ if is_like_id(id_) or not is_guess else ""
        elif match := TRN.fullmatch(line):
            text, id_ = match.groups()
        if not id_:
            problem = "no id, though other lines seem to have one. Add one, or add --plain."
            raise LineError(shown_name(path), number, problem)
        yield Transcript((text.strip(),), id=id_, line=number)

"""Pairs of noisy and correct text, to train or score a corrector: in one file, or in two."""

import re
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import fuzz

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.format_registry import RegisteredFormat
from fairseq_wlm.formats.columns import AS_DETECTED, TEXTS, Column, ReadAs, column_name, has_any
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.ids import is_like_id
from fairseq_wlm.formats.labelled import seq_folder
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.formats.table import split_tabs
from fairseq_wlm.formats.transcripts import format_of, parse_transcripts
from fairseq_wlm.formats.transcripts.file import Use
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.words import scored_words, tidy

# Where the name of a noisy file has the one, that of its correct side has the other.
_PARTNERS = {
    **{"error": "correct", "noisy": "correct", "Input": "Truth", "src": "tgt", "source": "target"},
    **{seq_folder.HYPOTHESES: seq_folder.WORDS, "hyp": "ref"},
}
_HEADING_WORDS = {
    *("asr", "clean", "corrected", "gold", "heard", "hyp", "hypothesis", "input", "noisy"),
    *("original", "output", "predicted", "prediction", "ref", "reference", "said", "source"),
    *("target", "transcript", "transcription", "truth"),
}
_NAME_THE_COLUMNS = (
    "Head the columns noisy and correct, or name them: --columns HYPOTHESIS,REFERENCE."
)
_NAME_THE_OTHER = (
    "If it is the noisy side, name the correct side: --reference or --train-reference."
)


def read_text_pairs(
    path: Path | Source,
    reference: Path | Source | None = None,
    split: str = "test",
    read_as: ReadAs = AS_DETECTED,
) -> list[Transcript]:
    """Read pairs of noisy and correct text.

    `path` holds both sides; or the noisy one, with the other in `reference` or beside it.
    """
    noisy = Source.of(path)
    correct = None if reference is None else noisy.related(reference)
    if correct is None and is_prepared(noisy.path):
        return PreparedFolder(noisy.path).pairs(split)
    if seq_folder.is_split(folder := noisy.path):
        hypotheses = seq_folder.find_file(folder, seq_folder.HYPOTHESES)
        noisy, correct = (
            noisy.related(hypotheses or folder / seq_folder.HYPOTHESES),
            correct or noisy,
        )
    hashable = ReadAs(read_as.plain, tuple(read_as.columns))  # A caller may give a list.
    pairs = [
        Transcript(tuple(map(tidy, each.hypotheses)), tidy(each.reference_text))
        for each in noisy.parsed(_read, correct, hashable)
    ]
    if not any(pair.reference_text for pair in pairs):
        raise WlmError(f"{noisy} has no pairs. Check that it is the right file.")
    return pairs


def _read(source: Source, reference: Source | None, read_as: ReadAs) -> Sequence[Transcript]:
    path = source.path
    if path.is_dir() and reference:
        return read_pairs(reference, source, read_as=read_as)
    lines = source.lines
    form = format_of(source, AS_DETECTED if reference and read_as.columns else read_as)
    if isinstance(form, RegisteredFormat) and form.read_pairs:
        return form.read_pairs(source, reference or source.related(_partner(path)))
    if reference is None and form not in (Format.PLAIN, Format.KALDI, Format.COLUMNS):
        file = parse_transcripts(source, form, read_as, Use.BOTH_SIDES)
        if any(each.hypotheses and each.reference is not None for each in file.transcripts):
            file.announce()
            for number, each in enumerate(file.transcripts, 1):
                if each.reference is None:
                    which = f"record {number}" if form is Format.JSON else "the row"
                    raise LineError(path, each.line, f"{which} has no correct text. Add it.")
            return file.transcripts
        if form in (Format.CSV, Format.TSV, Format.JSON) and not _partners(path):
            raise WlmError(
                f"{path} has only one side that we know, read as {file.description}. Name both, "
                f"as in --columns HYPOTHESIS,REFERENCE. {_NAME_THE_OTHER}"
            )
    is_tabbed = 2 * sum("\t" in line for line in lines) >= sum(bool(line.strip()) for line in lines)
    if reference is None and not _partners(path):
        if is_tabbed:
            return _two_columns(path, lines, read_as.plain)
        if form is Format.COLUMNS:
            raise WlmError(f"{path} has {form.description}. {_NAME_THE_COLUMNS}")
    return read_pairs(
        reference or source.related(_partner(path)),
        source,
        in_heard_order=form is Format.JSON,
        read_as=read_as,
    )


def _two_columns(path: Path, lines: Sequence[str], is_plain: bool) -> list[Transcript]:
    """Read lines of noisy text, a tab and correct text, with no header."""
    rows = [(number, cells) for number, cells in split_tabs(lines) if "".join(cells).strip()]
    for number, cells in rows:
        if len(cells) < 2 or "".join(cells[2:]).strip():
            remedy = "Write noisy text, a tab and correct text."
            raise LineError(path, number, f"not two columns. {remedy} {_NAME_THE_COLUMNS}")
    if rows and not is_plain:
        number, (first, second, *_) = rows[0]
        if _is_header(first, second, [cells[1] for _, cells in rows[1:]]):
            problem = (
                f"a header that we do not know. {_NAME_THE_COLUMNS} If it is a pair, add --plain."
            )
            raise LineError(path, number, problem)
        if all(re.fullmatch(r"[!-~]+", cells[0]) and is_like_id(cells[0]) for _, cells in rows):
            raise LineError(path, number, f"the first column holds ids. {_NAME_THE_OTHER}")
    return [Transcript((noisy,), correct) for _, (noisy, correct, *_) in rows]


def _is_header(first: str, second: str, later: Sequence[str]) -> bool:
    """Whether two cells are headings. Those differ more than the two sides of a pair do."""
    names = column_name(first), column_name(second)
    if names[0] == names[1]:
        return False
    one, other = ({*re.split(r"[\W_]+", name)} for name in names)
    if has_any(names, (*TEXTS, Column.TARGET)) and len(one | other) <= 4:
        return True
    if len(one | other) <= 8 and (one - other) & _HEADING_WORDS and (other - one) & _HEADING_WORDS:
        return True
    are_sentences = 2 * sum(len(scored_words(text)) > 1 for text in later) > len(later)
    are_names = all(len(scored_words(cell)) == 1 for cell in (first, second))
    return are_names and are_sentences and (fuzz.ratio(*names) < 50 or "_" in first + second)


def _partners(path: Path) -> list[Path]:
    names = (path.name.replace(ours, theirs) for ours, theirs in _PARTNERS.items())
    return [file for name in names if name != path.name and (file := path.parent / name).is_file()]


def _partner(path: Path) -> Path:
    if not (found := _partners(path)):
        raise WlmError(
            f"{path} holds no pairs of noisy text, a tab and correct text. {_NAME_THE_OTHER}"
        )
    return found[0].parent if found[0].name == seq_folder.WORDS else found[0]

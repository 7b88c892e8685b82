"""The one reader of (noisy, correct) pairs, which picks the format."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats import seq_folder, sighan
from fairseq_wlm.formats.json_lines import opens_json
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.nbest import CORRECT_KEYS, NOISY_KEYS, read_nbest
from fairseq_wlm.formats.pairing import read_pairs
from fairseq_wlm.formats.prepared import PreparedFolder, is_prepared
from fairseq_wlm.formats.table import find_header, read_rows
from fairseq_wlm.text.edits import TextPair
from fairseq_wlm.text.words import tidy

# Where the name of a noisy file has the one, that of its correct side has the other.
_PARTNERS = {
    **{"error": "correct", "noisy": "correct", "Input": "Truth", "src": "tgt", "source": "target"},
    **{seq_folder.HYPOTHESES: seq_folder.WORDS, "hyp": "ref"},
}


def read_text_pairs(
    path: Path, reference: Path | None = None, split: str = "test"
) -> list[TextPair]:
    """`path` holds both sides; or the noisy one, with the other in `reference` or beside it."""
    if reference is None and is_prepared(path):
        return PreparedFolder(path).pairs(split)
    if seq_folder.is_split(path):
        hypotheses = seq_folder.find_file(path, seq_folder.HYPOTHESES)
        path, reference = hypotheses or path / seq_folder.HYPOTHESES, reference or path
    pairs = [
        TextPair(tuple(map(tidy, hypotheses)), tidy(correct))
        for hypotheses, correct in _read(path, reference)
    ]
    if not any(pair.correct for pair in pairs):
        raise WlmError(f"{path} has no pairs. Check that it is the right file.")
    return pairs


def _read(path: Path, reference: Path | None) -> Iterable[tuple[Sequence[str], str]]:
    lines = [] if path.is_dir() and reference else read_all_lines(path)
    filled = [line.strip() for line in lines if line.strip()]
    opening = filled[0] if filled else ""
    if opening.startswith("<ESSAY"):
        return (([noisy], correct) for noisy, correct in sighan.read_essays(path, lines))
    if sighan.INPUT.match(opening):
        pairs = sighan.read_test(path, lines, reference or _partner(path))
        return (([noisy], correct) for noisy, correct in pairs)
    if reference is None and opens_json(opening):
        records = read_nbest(path, lines)
        for number, record in enumerate(records, 1):
            if record.reference is None:
                problem = f'record {number} has no correct text. Give it under "reference".'
                raise LineError(path, record.line, problem)
        return ((record.hypotheses, record.reference or "") for record in records)
    if reference is None:
        headings = {"noisy": NOISY_KEYS[:-1], "correct": CORRECT_KEYS}
        if layout := find_header(lines, headings, headings):
            return (([row["noisy"]], row["correct"]) for _, row in read_rows(path, lines, layout))
        if 2 * sum("\t" in line for line in lines) >= len(filled) and not _partners(path):
            return [_two_columns(path, *row) for row in enumerate(lines, 1) if row[1].strip()]
    rows = read_pairs(reference or _partner(path), path)
    return (([" ".join(row.heard)], " ".join(row.said.words)) for row in rows)


def _two_columns(path: Path, number: int, line: str) -> tuple[list[str], str]:
    cells = line.split("\t")
    if len(cells) != 2:
        problem = "not two columns. Write the noisy text, a tab and the correct text."
        raise LineError(path, number, f"{problem} Or add a header that names noisy and correct.")
    return cells[:1], cells[1]


def _partners(path: Path) -> list[Path]:
    names = (path.name.replace(ours, theirs) for ours, theirs in _PARTNERS.items())
    return [file for name in names if name != path.name and (file := path.parent / name).is_file()]


def _partner(path: Path) -> Path:
    if not (found := _partners(path)):
        raise WlmError(
            f"{path} holds no pairs. Write them as noisy text, a tab and correct text; or name the "
            "correct side, with --train-reference, --valid-reference or --reference."
        )
    return found[0].parent if found[0].name == seq_folder.WORDS else found[0]

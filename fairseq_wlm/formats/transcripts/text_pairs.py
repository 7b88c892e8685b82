"""The one reader of (noisy, correct) pairs, which picks the format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from fairseq_wlm.correction.edits import TextPair
from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.json_lines import opens_json
from fairseq_wlm.formats.labelled import seq_folder
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.formats.table import find_header, read_rows
from fairseq_wlm.formats.transcripts import SAID, read_transcripts, sighan
from fairseq_wlm.formats.transcripts.nbest import CORRECT_KEYS, LISTS, NOISY_KEYS, NBest, read_nbest
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.text.words import tidy

# Where the name of a noisy file has the one, that of its correct side has the other.
_PARTNERS = {
    **{"error": "correct", "noisy": "correct", "Input": "Truth", "src": "tgt", "source": "target"},
    **{seq_folder.HYPOTHESES: seq_folder.WORDS, "hyp": "ref"},
}
_NAME_THE_OTHER = (
    "If it is the noisy side, name the correct side: --reference or --train-reference."
)
_ID = re.compile(r"(?=.*[\d_])[\w./-]{1,200}", re.ASCII)

_Pair = tuple[Sequence[str], str]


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


def _read(path: Path, reference: Path | None) -> Iterable[_Pair]:
    lines = [] if path.is_dir() and reference else read_all_lines(path)
    filled = [line.strip() for line in lines if line.strip()]
    opening = filled[0] if filled else ""
    if opening.startswith("<ESSAY"):
        return (([noisy], correct) for noisy, correct in sighan.read_essays(path, lines))
    if sighan.INPUT.match(opening):
        pairs = sighan.read_test(path, lines, reference or _partner(path))
        return (([noisy], correct) for noisy, correct in pairs)
    if opens_json(opening) and (reference is None or LISTS.search("\n".join(filled[:50]))):
        return _with_references(path, read_nbest(path, lines), reference)
    if reference is None:
        headings = {"noisy": NOISY_KEYS, "correct": CORRECT_KEYS}
        layout = find_header(lines, headings, headings)
        is_table = 2 * sum("\t" in line for line in lines) >= len(filled) and not _partners(path)
        # Two words of a later pair may happen to be headings.
        if layout and len({*layout.columns.values()}) == 2:
            above = lines[: layout.first_row - 1]
            if not any(len([*filter(None, line.split("\t"))]) > 1 for line in above):
                table = read_rows(path, lines, layout, required="correct")
                return (([row["noisy"]], row["correct"]) for _, row in table)
        if is_table:
            return _two_columns(path, lines)
    rows = read_pairs(reference or _partner(path), path)
    return (([" ".join(row.heard)], " ".join(row.said.words)) for row in rows)


def _with_references(
    path: Path, records: Sequence[NBest], reference: Path | None
) -> Iterator[_Pair]:
    texts = [record.reference for record in records]
    if reference:
        said = read_transcripts(reference, SAID)
        texts = [" ".join(each.words) for each in said.utterances]
        ids = [str(record.id) for record in records]
        if said.ids and sorted(said.ids) == sorted(ids):
            texts = list(map(dict(zip(said.ids, texts, strict=True)).get, ids))
        elif len(texts) != len(records) or (said.ids and records[0].id is not None):
            raise WlmError(f"{reference} does not match {path}. Give a text for each record.")
    for number, (record, text) in enumerate(zip(records, texts, strict=True), 1):
        if text is None:
            problem = f'record {number} has no correct text. Give it under "reference".'
            raise LineError(path, record.line, problem)
        yield record.hypotheses, text


def _two_columns(path: Path, lines: Sequence[str]) -> list[_Pair]:
    rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    remedy = "Write noisy text, a tab and correct text; or head the columns noisy and correct."
    for number, cells in rows:
        if len(cells) != 2:
            raise LineError(path, number, f"not two columns. {remedy}")
    for number, cells in rows[:1]:
        names = [cell.strip().lower() for cell in cells]
        if {*names} & {*NOISY_KEYS, *CORRECT_KEYS} and " " not in "".join(names):
            raise LineError(path, number, f"a header that we do not know. {remedy}")
        if all(_ID.fullmatch(first) for _, (first, _) in rows):
            raise LineError(path, number, f"the first column holds ids. {_NAME_THE_OTHER}")
    return [(cells[:1], cells[1]) for _, cells in rows]


def _partners(path: Path) -> list[Path]:
    names = (path.name.replace(ours, theirs) for ours, theirs in _PARTNERS.items())
    return [file for name in names if name != path.name and (file := path.parent / name).is_file()]


def _partner(path: Path) -> Path:
    if not (found := _partners(path)):
        raise WlmError(
            f"{path} holds no pairs of noisy text, a tab and correct text. {_NAME_THE_OTHER}"
        )
    return found[0].parent if found[0].name == seq_folder.WORDS else found[0]

"""Pairs of noisy and correct text, to train or score a corrector: in one file, or in two."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.columns import TEXTS, Column, has_any
from fairseq_wlm.formats.detection import Format, detect, is_like_id
from fairseq_wlm.formats.labelled import seq_folder
from fairseq_wlm.formats.lines import read_all_lines
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.formats.transcripts import parse_transcripts, sighan
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.words import tidy

# Where the name of a noisy file has the one, that of its correct side has the other.
_PARTNERS = {
    **{"error": "correct", "noisy": "correct", "Input": "Truth", "src": "tgt", "source": "target"},
    **{seq_folder.HYPOTHESES: seq_folder.WORDS, "hyp": "ref"},
}
_NAME_THE_OTHER = (
    "If it is the noisy side, name the correct side: --reference or --train-reference."
)


def read_text_pairs(
    path: Path, reference: Path | None = None, split: str = "test"
) -> list[Transcript]:
    """`path` holds both sides; or the noisy one, with the other in `reference` or beside it."""
    if reference is None and is_prepared(path):
        return PreparedFolder(path).pairs(split)
    if seq_folder.is_split(path):
        hypotheses = seq_folder.find_file(path, seq_folder.HYPOTHESES)
        path, reference = hypotheses or path / seq_folder.HYPOTHESES, reference or path
    pairs = [
        Transcript(tuple(map(tidy, each.hypotheses)), tidy(each.correct))
        for each in _read(path, reference)
    ]
    if not any(pair.correct for pair in pairs):
        raise WlmError(f"{path} has no pairs. Check that it is the right file.")
    return pairs


def _read(path: Path, reference: Path | None) -> Sequence[Transcript]:
    lines = [] if path.is_dir() and reference else read_all_lines(path)
    form = detect(path, lines)
    if form is Format.SIGHAN_TEST:
        test = parse_transcripts(path, lines, form).transcripts
        return sighan.with_answers(path, test, reference or _partner(path))
    if reference is None and form not in (Format.PLAIN, Format.KALDI):
        found = parse_transcripts(path, lines, form, wants_pairs=True).transcripts
        if any(each.hypotheses and each.reference is not None for each in found):
            for number, each in enumerate(found, 1):
                if each.reference is None:
                    which = f"record {number}" if form is Format.JSON else "the row"
                    raise LineError(path, each.line, f"{which} has no correct text. Add it.")
            return found
    is_tabbed = 2 * sum("\t" in line for line in lines) >= sum(bool(line.strip()) for line in lines)
    if reference is None and is_tabbed and not _partners(path):
        return _two_columns(path, lines)
    return read_pairs(reference or _partner(path), path, in_heard_order=form is Format.JSON)


def _two_columns(path: Path, lines: Sequence[str]) -> list[Transcript]:
    rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    remedy = "Write noisy text, a tab and correct text; or head the columns noisy and correct."
    for number, cells in rows:
        if len(cells) != 2:
            raise LineError(path, number, f"not two columns. {remedy}")
    for number, cells in rows[:1]:
        names = [cell.strip().lower() for cell in cells]
        if has_any(names, (*TEXTS, Column.TARGET)) and " " not in "".join(names):
            raise LineError(path, number, f"a header that we do not know. {remedy}")
        if all(first.isascii() and is_like_id(first) for _, (first, _) in rows):
            raise LineError(path, number, f"the first column holds ids. {_NAME_THE_OTHER}")
    return [Transcript((noisy,), correct) for _, (noisy, correct) in rows]


def _partners(path: Path) -> list[Path]:
    names = (path.name.replace(ours, theirs) for ours, theirs in _PARTNERS.items())
    return [file for name in names if name != path.name and (file := path.parent / name).is_file()]


def _partner(path: Path) -> Path:
    if not (found := _partners(path)):
        raise WlmError(
            f"{path} holds no pairs of noisy text, a tab and correct text. {_NAME_THE_OTHER}"
        )
    return found[0].parent if found[0].name == seq_folder.WORDS else found[0]

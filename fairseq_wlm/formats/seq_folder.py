"""A labelled split as a folder: `seq.in`, with `seq.out`, `label` or both, line for line."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.lines import read_lines
from fairseq_wlm.text.iob import is_tag
from fairseq_wlm.text.utterance import Utterance

WORDS, TAGS, INTENTS = "seq.in", "seq.out", "label"
HYPOTHESES = "hyp.txt"  # Where a split has a recogniser's output beside it.


def is_split(folder: Path) -> bool:
    return (folder / WORDS).is_file()


def read_split(folder: Path) -> list[Utterance]:
    """A blank line of `seq.in` is an utterance with no words, as a recogniser may give."""
    columns = {
        name: [line.strip() for _, line in read_lines(folder / name)]
        for name in (WORDS, TAGS, INTENTS)
        if (folder / name).exists()
    }
    if len(columns) == 1:
        raise WlmError(
            f"{folder} has no labels. Add {TAGS} (slot tags), {INTENTS} (intents) or both."
        )
    _require_equal_lengths(folder, columns)

    utterances = []
    for index, text in enumerate(columns[WORDS]):
        words = tuple(text.split())
        tags = tuple(columns[TAGS][index].split()) if TAGS in columns else None
        intent = columns[INTENTS][index] if INTENTS in columns else None
        if tags is not None:
            check_tags(words, tags, folder / TAGS, index + 1)
        if intent == "":
            raise LineError(folder / INTENTS, index + 1, "no intent. Give each utterance one.")
        utterances.append(Utterance(words, tags, intent))
    return utterances


def check_tags(words: Sequence[str], tags: Sequence[str], path: Path, line: int) -> None:
    if len(tags) != len(words):
        raise LineError(
            path, line, f"{len(tags)} tags for {len(words)} words. Give each word exactly one tag."
        )
    for tag in tags:
        if not is_tag(tag):
            raise LineError(path, line, f"{tag!r} is not an IOB tag. Use O, B-name or I-name.")


def write_split(folder: Path, utterances: Sequence[Utterance]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    columns = {
        WORDS: [" ".join(each.words) for each in utterances],
        TAGS: [" ".join(each.tags) for each in utterances if each.tags is not None],
        INTENTS: [each.intent for each in utterances if each.intent is not None],
    }
    for name, lines in columns.items():
        if lines:
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _require_equal_lengths(folder: Path, columns: dict[str, list[str]]) -> None:
    """Blank lines at the end are no rows, unless another file has something on them."""
    rows = max(
        next((len(lines) - back for back, line in enumerate(reversed(lines)) if line), 0)
        for lines in columns.values()
    )
    if INTENTS not in columns and len(columns[WORDS]) == len(columns[TAGS]):
        # Without intents, a last utterance of no words looks just like this.
        rows = len(columns[WORDS])
    if min(map(len, columns.values())) < rows:
        counts = ", ".join(f"{name} has {len(lines)} lines" for name, lines in columns.items())
        raise WlmError(f"{folder}: {counts}. Give each utterance one line in every file.")
    for lines in columns.values():
        del lines[rows:]

"""A labelled split as a folder: `seq.in`, with `seq.out`, `label` or both, line for line."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.labelled.collector import Collector
from fairseq_wlm.formats.output import require_whole
from fairseq_wlm.formats.source import Source
from fairseq_wlm.text.utterance import Utterance

WORDS, TAGS, INTENTS = "seq.in", "seq.out", "label"
FILES = (WORDS, TAGS, INTENTS)
HYPOTHESES = "hyp.txt"  # Where a split has a recogniser's output beside it.


def is_split(folder: Path) -> bool:
    return find_file(folder, WORDS) is not None


def find_file(folder: Path, name: str) -> Path | None:
    files = (folder / f"{name}{suffix}" for suffix in ("", ".gz", ".bz2", ".xz"))
    return next((file for file in files if file.is_file()), None)


def read_split(folder: Path) -> list[Utterance]:
    return [row.utterance for row in collect_split(Source(folder)).rows]


def collect_split(source: Source) -> Collector:
    """The rows of a split. A blank line is an utterance with no words, as a recogniser may give."""
    folder = source.path
    require_whole(folder)
    files = {name: file for name in FILES if (file := find_file(folder, name))}
    if len(files) == 1:
        raise WlmError(
            f"{folder} has no labels. Add {TAGS} (slot tags), {INTENTS} (intents) or both."
        )
    columns = {name: [*map(str.strip, source.related(files[name]).lines)] for name in files}
    _require_equal_lengths(folder, columns)

    collector = Collector(files.get(TAGS, folder))
    for index, text in enumerate(columns[WORDS]):
        tags = columns[TAGS][index].split() if TAGS in columns else None
        intent = columns[INTENTS][index] if INTENTS in columns else None
        if intent == "":
            if not text and not tags:
                continue  # An empty row in every file.
            raise LineError(files[INTENTS], index + 1, "no intent. Give each utterance one.")
        with collector.at(index + 1):
            collector.add(text.split(), tags, intent)
    return collector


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
    """Refuse files of unequal length, after dropping the blank lines that end all of them."""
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

"""Labelled utterances: the one reader, over a module for each format."""

import unicodedata
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.format_registry import RegisteredFormat, registered_formats
from fairseq_wlm.formats.detection import AnyFormat, Format
from fairseq_wlm.formats.labelled import bos_eos, conll, rasa, records, sentences, seq_folder
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES, Collector, Row
from fairseq_wlm.formats.labelled.platforms import Platform, platform_of
from fairseq_wlm.formats.labelled.rasa import project
from fairseq_wlm.formats.labelled.split_paths import find_splits
from fairseq_wlm.formats.lines import STANDARD_INPUT
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.utterance import Utterance, intent_key, kinds_of_label


class LabelledFormat(str, Enum):
    """A choice of --format. One without a built-in reader names a registered format."""

    SEQ = "seq"
    IOB = "iob"
    CONLL = "conll"
    CSV = "csv"
    TSV = "tsv"
    JSONL = "jsonl"
    RASA_JSON = "rasa-json"
    RASA_YAML = "rasa-yaml"
    GLUE = "glue"
    CLUE = "clue"
    QUESTIONS = "questions"


class LabelledData(NamedTuple):
    """The rows of a labelled file or folder, and the format that they were read in."""

    # None for a prepared folder or a blank file.
    form: LabelledFormat | RegisteredFormat | Platform | None
    collector: Collector

    @property
    def rows(self) -> Sequence[Row]:
        return self.collector.rows


_Reader = Callable[[Sequence[str], Collector], None]
_READERS: dict[LabelledFormat, _Reader] = {
    LabelledFormat.RASA_JSON: rasa.read_json,
    LabelledFormat.CLUE: sentences.read_clue,
    LabelledFormat.JSONL: records.read_json,
    LabelledFormat.RASA_YAML: rasa.read_yaml,
    LabelledFormat.IOB: bos_eos.read,
    LabelledFormat.GLUE: sentences.read_glue,
    LabelledFormat.TSV: records.read_table,
    LabelledFormat.CSV: records.read_table,
    LabelledFormat.CONLL: conll.read,
}
RASA_FORMATS = (LabelledFormat.RASA_JSON, LabelledFormat.RASA_YAML)
_RECOGNISED_AS = {Format[form.name]: form for form in _READERS}


def as_labelled(form: AnyFormat) -> LabelledFormat | RegisteredFormat | None:
    """The labelled format that a recognised format stands for, or None if it has no labels."""
    if isinstance(form, RegisteredFormat):
        return form if form.read_labelled else None
    return _RECOGNISED_AS.get(form)


def read_utterances(
    path: Path | Source, split: str = "test", form: LabelledFormat | None = None
) -> list[Utterance]:
    """Read labelled utterances. `split` chooses within a prepared folder, or a file of several.

    Pairs and scored sentences come as `SentenceExample`s, and the examples of a registered kind of
    label as its own subclass of `Utterance`.
    """
    source = Source.of(path)
    rows = read_labelled(source, split, form).rows
    return [row.utterance for row in rows_of_split(rows, split, source.path)]


def prepared_folder(source: Source) -> PreparedFolder:
    """The prepared folder that a source names, whose manifest is read once."""
    return source.parsed(_prepared_folder)


def registered_folder_format(source: Source) -> RegisteredFormat | None:
    """The registered format that reads a folder as one split, if there is one."""
    formats = registered_formats()
    return next((f for f in formats if f.recognises_folder and f.recognises_folder(source)), None)


def rows_of_split(rows: Sequence[Row], split: str, path: Path) -> Sequence[Row]:
    present = list(dict.fromkeys(str(row.split) for row in rows))
    if len(present) == 1:
        return rows
    split = next((ours for ours, names in SPLIT_NAMES.items() if split in names), split)
    if split not in present:
        raise WlmError(f"{path} has no {split} split. Name one that it has: {', '.join(present)}.")
    return [row for row in rows if row.split == split]


def read_labelled(
    source: Source, split: str = "test", form: LabelledFormat | None = None
) -> LabelledData:
    """Read a file or a folder that must have labels. Stray `I-` tags stay as written."""
    path = source.path
    if form is None and (platform := platform_of(source)):
        data = LabelledData(platform, source.parsed(platform.collect))
    elif path.is_dir():
        data = _read_folder(source, split, form)
    elif path.name in seq_folder.FILES and form is None:
        raise WlmError(f"{path} is one file of a split. Name its folder, {path.parent}.")
    elif path.exists() or path == STANDARD_INPUT:
        data = read_file(source, form)
    else:
        raise WlmError(f"{path} does not exist. Check the path.")
    collector = data.collector
    if not collector.rows:
        raise WlmError(f"{path} has no utterances. Check that it is the right one.")
    if not kinds_of_label([row.utterance for row in collector.rows]):
        remedy = 'Give each utterance an "intent", "tags" or both.'
        if collector.is_sentence_task:
            remedy = "Name the splits that have them, as in --train train.tsv --test dev.tsv."
        if kind := label_kind(collector.rows[0].utterance):
            remedy = (
                f'Give each {kind.example_name} its "{kind.label_name}", or name a split that '
                "has them."
            )
        raise WlmError(f"{path} has no labels. {remedy}")
    return data


def read_file(
    source: Source, form: LabelledFormat | RegisteredFormat | None = None
) -> LabelledData:
    """Read a file in a labelled format, though it may have no rows or no labels."""
    path, lines = source.path, source.lines
    if form is LabelledFormat.SEQ:
        raise WlmError(f"{path} is a file, and the format seq is a folder. Name the folder.")
    first = next((number for number, line in enumerate(lines, 1) if line.strip()), None)
    if first is None:
        return LabelledData(form, Collector(path))
    form = form or as_labelled(source.format(may_be_plain=False))
    if form is None:
        rasa.refuse_markdown(path, lines)
        choices = ", ".join(each for each in LabelledFormat if each is not LabelledFormat.SEQ)
        raise LineError(
            path,
            first,
            "not labelled utterances in a format that we know. A table needs a header such as "
            f"text,tags,intent. Or name the --format: {choices}.",
        )
    if isinstance(form, LabelledFormat) and form not in _READERS:
        form = {each.name: each for each in registered_formats()}[form.value]
    reader = form.read_labelled if isinstance(form, RegisteredFormat) else _READERS[form]
    return LabelledData(form, source.parsed(_collect, reader))


def splits_in(source: Source) -> dict[str, Path]:
    """The path of each split that a folder holds."""
    return find_splits(
        source.path,
        required=(),
        is_ignored=lambda path: project.is_other_yaml(source.related(path)),
    )


def _collect(source: Source, reader: _Reader) -> Collector:
    collector = Collector(source.path)
    reader(source.lines, collector)
    collector.finish()
    return collector


def _prepared_folder(source: Source) -> PreparedFolder:
    return PreparedFolder(source.path)


def _collect_prepared(source: Source, split: str) -> Collector:
    folder = prepared_folder(source)
    stored = enumerate(folder.labelled_rows(split), 1)
    rows = [Row(number, row.utterance.composed()) for number, row in stored]
    return Collector(source.path, rows, metric=folder.labels.metric)


def _read_folder(source: Source, split: str, form: LabelledFormat | None) -> LabelledData:
    path = source.path
    is_ours = seq_folder.is_split(path) or is_prepared(path)
    if form in (None, *RASA_FORMATS) and not is_ours and (files := project.nlu_files(source)):
        has_yaml = any(map(project.is_yaml, files))
        form = LabelledFormat.RASA_YAML if has_yaml else LabelledFormat.RASA_JSON
        return LabelledData(form, source.parsed(project.collect))
    registered = registered_folder_format(source)
    if registered and registered.read_folder and (form is None or form.value == registered.name):
        return LabelledData(registered, source.parsed(registered.read_folder))
    if form not in (None, LabelledFormat.SEQ):
        raise WlmError(f"{path} is a folder, and --format names a kind of file. Name the file.")
    if seq_folder.is_split(path):
        return LabelledData(LabelledFormat.SEQ, source.parsed(seq_folder.collect_split))
    if is_prepared(path):
        return LabelledData(None, source.parsed(_collect_prepared, split))
    for file in (*path.glob("*.md"), *path.glob("data/**/*.md")):
        rasa.refuse_markdown(file, source.related(file).lines)
    inner = ", ".join(map(str, source.parsed(splits_in).values()))
    remedy = f"one of its splits: {inner}" if inner else "a labelled file or split"
    raise WlmError(f"{path} has no {seq_folder.WORDS}. Name {remedy}.")


def read_reference(
    source: Source, split: str, heard: Sequence[Utterance], heard_path: Path
) -> list[Utterance]:
    """The reference of each of `heard`. Their words differ, so only intents can be checked."""
    path, said = source.path, read_utterances(source, split)
    remedy = "Name the split that it was aligned with."
    if len(said) != len(heard):
        raise WlmError(
            f"{heard_path} has {len(heard)} utterances and {path} has {len(said)}. {remedy}"
        )
    if said[0].tags is None:
        raise WlmError(f"{path} has no slot tags, so no slot values. Leave out --reference.")
    for number, (one, other) in enumerate(zip(heard, said, strict=True), 1):
        if one.intent and other.intent and intent_key(one.intent) != intent_key(other.intent):
            raise WlmError(
                f"{heard_path}, utterance {number}: the intent is {one.intent!r}, but {path} has "
                f"{other.intent!r}. {remedy}"
            )
    return said


def require_same_words(
    gold: Sequence[Utterance], gold_path: Path, predicted: Sequence[Utterance], path: Path
) -> None:
    """Refuse predictions of other words than the gold ones, which would just score badly."""
    if len(gold) != len(predicted):
        raise WlmError(
            f"{path} has {len(predicted)} utterances and {gold_path} has {len(gold)}. "
            "Give one prediction for each, in order."
        )
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True), 1):
        if _comparable(truth.cut_like(guess).words) != _comparable(guess.cut_like(truth).words):
            raise WlmError(
                f"{path}, utterance {number}: the words are {' '.join(guess.words)!r}, but "
                f"{gold_path} has {' '.join(truth.words)!r}. Predict on the same words, in order."
            )


def _comparable(words: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", word).casefold() for word in words]

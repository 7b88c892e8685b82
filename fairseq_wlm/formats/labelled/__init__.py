"""Labelled utterances: the one reader, over a module for each format."""

import unicodedata
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.detection import Format, detect
from fairseq_wlm.formats.labelled import (
    bos_eos,
    conll,
    questions,
    rasa,
    records,
    sentences,
    seq_folder,
)
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES, Collector, Row
from fairseq_wlm.formats.labelled.rasa import project
from fairseq_wlm.formats.labelled.split_paths import find_splits
from fairseq_wlm.formats.lines import STANDARD_INPUT, keeping_pipes, read_all_lines, shown_name
from fairseq_wlm.formats.stored.prepared import PreparedFolder, is_prepared
from fairseq_wlm.text.question import Question
from fairseq_wlm.text.utterance import Utterance, intent_key, kinds_of_label, questions_of


class LabelledFormat(str, Enum):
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


_READERS: dict[LabelledFormat, Callable[[Sequence[str], Collector], None]] = {
    LabelledFormat.RASA_JSON: rasa.read_json,
    LabelledFormat.CLUE: sentences.read_clue,
    LabelledFormat.QUESTIONS: questions.read,
    LabelledFormat.JSONL: records.read_json,
    LabelledFormat.RASA_YAML: rasa.read_yaml,
    LabelledFormat.IOB: bos_eos.read,
    LabelledFormat.GLUE: sentences.read_glue,
    LabelledFormat.TSV: records.read_table,
    LabelledFormat.CSV: records.read_table,
    LabelledFormat.CONLL: conll.read,
}
RASA_FORMATS = (LabelledFormat.RASA_JSON, LabelledFormat.RASA_YAML)
LABELLED_FORMATS = {Format[form.name]: form for form in _READERS}


def read_utterances(
    path: Path, split: str = "test", form: LabelledFormat | None = None
) -> list[Utterance]:
    """`split` chooses within a prepared folder, or within a file that holds several."""
    rows = read_labelled(path, split, form)[1].rows
    return [row.utterance for row in rows_of_split(rows, split, path)]


def holds_questions(path: Path) -> bool:
    if not path.is_dir():
        return detect(path, read_all_lines(path), may_be_plain=False) is Format.QUESTIONS
    if is_prepared(path):
        return "answers" in PreparedFolder(path).manifest.get("labels", {})
    return bool(questions.race_files(path))


def read_questions(path: Path) -> list[Question]:
    """With their answers or without."""
    with keeping_pipes(path):
        if not holds_questions(path):
            raise WlmError(
                f"{shown_name(path)} has no questions. Give a file like SQuAD's or RACE's, or "
                'lines of JSON with "question", "context" and any "choices".'
            )
        if path.is_dir():
            return questions_of(read_utterances(path))
        return questions_of(
            [row.utterance for row in read_file(path, read_all_lines(path))[1].rows]
        )


def rows_of_split(rows: Sequence[Row], split: str, path: Path) -> Sequence[Row]:
    present = list(dict.fromkeys(str(row.split) for row in rows))
    if len(present) == 1:
        return rows
    split = next((ours for ours, names in SPLIT_NAMES.items() if split in names), split)
    if split not in present:
        raise WlmError(f"{path} has no {split} split. Name one that it has: {', '.join(present)}.")
    return [row for row in rows if row.split == split]


def read_labelled(
    path: Path, split: str = "test", form: LabelledFormat | None = None
) -> tuple[LabelledFormat | None, Collector]:
    """The format, or None for a prepared folder, and the rows. Stray `I-` tags stay as written."""
    if path.is_dir():
        form, collector = _read_folder(path, split, form)
    elif path.name in seq_folder.FILES and form is None:
        raise WlmError(f"{path} is one file of a split. Name its folder, {path.parent}.")
    elif path.exists() or path == STANDARD_INPUT:
        form, collector = read_file(path, read_all_lines(path), form)
    else:
        raise WlmError(f"{path} does not exist. Check the path.")
    if not collector.rows:
        raise WlmError(f"{path} has no utterances. Check that it is the right one.")
    if not kinds_of_label([row.utterance for row in collector.rows]):
        remedy = 'Give each utterance an "intent", "tags" or both.'
        if collector.metric:
            remedy = "Name the splits that have them, as in --train train.tsv --test dev.tsv."
        if collector.rows[0].utterance.question:
            remedy = 'Give each question its "answer", or name a split that has them.'
        raise WlmError(f"{path} has no labels. {remedy}")
    return form, collector


def read_file(
    path: Path, lines: Sequence[str], form: LabelledFormat | None = None
) -> tuple[LabelledFormat | None, Collector]:
    collector = Collector(path)
    if form is LabelledFormat.SEQ:
        raise WlmError(f"{path} is a file, and the format seq is a folder. Name the folder.")
    if first := next((number for number, line in enumerate(lines, 1) if line.strip()), None):
        form = form or LABELLED_FORMATS.get(detect(path, lines, may_be_plain=False))
        if form is None:
            rasa.refuse_markdown(path, lines)
            raise LineError(
                path,
                first,
                "not labelled utterances in a format that we know. A table needs a header such as "
                f"text,tags,intent. Or name the --format: {', '.join(_READERS)}.",
            )
        _READERS[form](lines, collector)
        collector.finish()
    return form, collector


def _read_folder(
    path: Path, split: str, form: LabelledFormat | None
) -> tuple[LabelledFormat | None, Collector]:
    is_ours = seq_folder.is_split(path) or is_prepared(path)
    if form in (None, *RASA_FORMATS) and not is_ours and (files := project.nlu_files(path)):
        has_yaml = any(map(project.is_yaml, files))
        form = LabelledFormat.RASA_YAML if has_yaml else LabelledFormat.RASA_JSON
        return form, project.collect(path, files)
    if form in (None, LabelledFormat.QUESTIONS) and (files := questions.race_files(path)):
        return LabelledFormat.QUESTIONS, questions.collect(path, files)
    if form not in (None, LabelledFormat.SEQ):
        raise WlmError(f"{path} is a folder, and --format names a kind of file. Name the file.")
    if seq_folder.is_split(path):
        return LabelledFormat.SEQ, seq_folder.collect_split(path)
    if is_prepared(path):
        folder = PreparedFolder(path)
        rows = [
            Row(n, row.utterance.composed()) for n, row in enumerate(folder.labelled_rows(split), 1)
        ]
        return None, Collector(path, rows, metric=folder.labels.metric)
    for file in (*path.glob("*.md"), *path.glob("data/**/*.md")):
        rasa.refuse_markdown(file, read_all_lines(file))
    inner = ", ".join(map(str, find_splits(path, (), project.is_other_yaml).values()))
    remedy = f"one of its splits: {inner}" if inner else "a labelled file or split"
    raise WlmError(f"{path} has no {seq_folder.WORDS}. Name {remedy}.")


def read_reference(
    path: Path, split: str, heard: Sequence[Utterance], heard_path: Path
) -> list[Utterance]:
    """The reference of each of `heard`. Their words differ, so only intents can be checked."""
    said = read_utterances(path, split)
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
    """Rows that are out of step would score badly without anyone knowing why."""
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

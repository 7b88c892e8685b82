"""The one reader of labelled utterances, which picks the format."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats import seq_folder
from fairseq_wlm.formats.lines import STANDARD_INPUT
from fairseq_wlm.formats.predictions import read_predictions
from fairseq_wlm.formats.prepared import PreparedFolder, is_prepared
from fairseq_wlm.text.utterance import Utterance, intent_key

_SPLIT_FOLDERS = {"train": ("train",), "valid": ("valid", "dev"), "test": ("test",)}


def read_utterances(path: Path, split: str = "test") -> list[Utterance]:
    """Read a `seq.in` folder, JSON lines as `wlm predict` writes them, or a prepared `split`."""
    if seq_folder.is_split(path):
        utterances = seq_folder.read_split(path)
    elif is_prepared(path):
        utterances = [row.utterance for row in PreparedFolder(path).labelled_rows(split)]
    elif path.is_dir():
        inner = [str(child) for child in sorted(path.iterdir()) if seq_folder.is_split(child)]
        remedy = f"one of its splits: {', '.join(inner)}" if inner else "a labelled split"
        raise WlmError(f"{path} has no {seq_folder.WORDS}. Name {remedy}.")
    elif path.name in (seq_folder.WORDS, seq_folder.TAGS, seq_folder.INTENTS):
        raise WlmError(f"{path} is one file of a split. Name its folder, {path.parent}.")
    elif path.exists() or path == STANDARD_INPUT:
        utterances = read_predictions(path)
    else:
        raise WlmError(f"{path} does not exist. Check the path.")
    if not utterances:
        raise WlmError(f"{path} has no utterances. Check that it is the right one.")
    return utterances


def read_reference(
    path: Path, split: str, heard: Sequence[Utterance], heard_path: Path
) -> list[Utterance]:
    """What was said in each of `heard`. Its words differ, so only its intents can be checked."""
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


def find_splits(source: Path) -> dict[str, Path]:
    """The folders under `source`, by fairseq's names for them. Only `test` may be absent."""
    if not source.is_dir():
        raise WlmError(f"{source} is not a folder. Name the one that holds train/ and dev/.")
    splits = {}
    for split, names in _SPLIT_FOLDERS.items():
        found = [source / name for name in names if (source / name).is_dir()]
        if len(found) > 1:
            raise WlmError(f"{source} has both {' and '.join(names)}. Keep one of them.")
        if found:
            splits[split] = found[0]
        elif split != "test":
            raise WlmError(
                f"{source} has no {' or '.join(names)} folder. It needs train/ and dev/ (or "
                "valid/), each with seq.in and its labels; test/ is optional."
            )
    return splits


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
        if _comparable(truth.words) != _comparable(guess.words):
            raise WlmError(
                f"{path}, utterance {number}: the words are {' '.join(guess.words)!r}, but "
                f"{gold_path} has {' '.join(truth.words)!r}. Predict on the same words, in order."
            )


def _comparable(words: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", word).casefold() for word in words]

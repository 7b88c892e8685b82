"""A folder of binarized data: ours, with a manifest, or one from plain `fairseq-preprocess`."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.json_lines import read_json, read_objects
from fairseq_wlm.formats.lines import read_lines
from fairseq_wlm.formats.output import require_whole
from fairseq_wlm.formats.stored import heard
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.stored.migrations import migrate_domain, migrate_manifest, version_stamp
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.tokenizers import TOKENIZERS, tokenizer_class
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import (
    LabelSet,
    Utterance,
    score_of,
    second_of,
    with_score,
    with_second,
)
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import WordSplitter

Row = TypeVar("Row")

MANIFEST = "manifest.json"
DICTIONARY = "dict.txt"
PHRASES = "phrases.txt"
DOMAIN = "domain.json"
_SPLIT_FILES = [
    f"{split}.{kind}"
    for split in ("train", "valid", "test", "noisy-train", "noisy-valid", "noisy-test")
    for kind in ("bin", "idx", "labels.jsonl", "pairs.jsonl")
]
_FILES = [
    MANIFEST,
    DICTIONARY,
    PHRASES,
    DOMAIN,
    *heard.FILES,
    *(kind.file_name for kind in TOKENIZERS),
    *_SPLIT_FILES,
]
PREPARED_FILES = [*_FILES, *(f"shard*/{name}" for name in _FILES)]


@dataclass(frozen=True)
class LabelledRow:
    """What a binarized line of pieces lacks: its labels, and which pieces make each word."""

    utterance: Utterance
    piece_counts: Sequence[int]  # For a registered kind of label, of the groups that it encodes.


def is_prepared(folder: Path) -> bool:
    return any(folder.glob("dict*.txt")) and (
        (folder / MANIFEST).is_file() or any(folder.glob("*.idx"))
    )


class PreparedFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise WlmError(f"the data folder {path} does not exist. Check the path.")
        require_whole(path)
        if not is_prepared(path):
            raise WlmError(
                f"{path} is not prepared data: it lacks {DICTIONARY} or the binarized splits. "
                "Make it with `wlm prepare-text` or `wlm prepare-labels`."
            )
        self.path = path
        self.manifest = _read_manifest(path / MANIFEST)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        dictionary = self._only(DICTIONARY, "dict.*.txt")
        assert dictionary is not None
        kind = self.manifest.get("tokenizer")
        tokenizer = None
        if kind is not None:
            model = self.path / tokenizer_class(kind).file_name
            try:
                tokenizer = tokenizer_class(kind)(model.read_bytes())
            except (OSError, RuntimeError, ValueError) as error:
                raise WlmError(f"{model} is missing or damaged. Prepare the data again.") from error
        vocabulary = Vocabulary(read_dictionary(dictionary), tokenizer)
        vocabulary.splitter = self.splitter
        if self.manifest.get("fingerprint", vocabulary.fingerprint) != vocabulary.fingerprint:
            raise WlmError(f"{dictionary} was changed after it was made. Prepare the data again.")
        if count := self.manifest.get("phrases"):
            vocabulary.phrases = _read_phrases(self.path / PHRASES, vocabulary, count)
        return vocabulary

    @property
    def labels(self) -> LabelSet:
        self._require_labels()
        return LabelSet.from_state(self.manifest["labels"])

    @property
    def normalization(self) -> Normalization:
        return Normalization(self.manifest.get("normalization", "none"))

    @property
    def splitter(self) -> WordSplitter:
        return WordSplitter.from_state(self.manifest.get("splitter", {}))

    @cached_property
    def domain(self) -> Domain:
        """The stored domain. A folder without one has it learned from the training rows."""
        if self.labels.is_sentence_task or not self.has_split("train"):
            return Domain()
        if not self.manifest["domain"]:
            rows = self.labelled_rows("train")
            return Domain.learn([row.utterance for row in rows], self.normalization)
        try:
            return Domain.from_state(migrate_domain(read_json(self.path / DOMAIN)))
        except (AttributeError, KeyError, TypeError) as error:
            raise WlmError(f"{self.path / DOMAIN} is damaged. Prepare the data again.") from error

    def shards(self) -> list["PreparedFolder"]:
        """The folders that hold the splits: this one, unless it was made with `--shards`."""
        return [PreparedFolder(self.path / name) for name in self.manifest.get("shards", [])] or [
            self
        ]

    def heard_file(self) -> Path:
        if not (self.path / heard.VALID).is_file():
            raise WlmError(
                f"{self.path} has no {heard.HEARD_SPLIT} split. Prepare it with --heard."
            )
        return self.path / heard.VALID

    def has_split(self, split: str) -> bool:
        return self._index(split) is not None

    def index_file(self, split: str) -> Path:
        index = self._index(split)
        if index is None:
            present = ", ".join(sorted(path.stem for path in self.path.glob("*.idx"))) or "none"
            raise WlmError(
                f"{self.path} has no {split!r} split (it has: {present}). "
                "Name one that it has, or prepare the data with that split."
            )
        return index

    def labelled_rows(self, split: str) -> list[LabelledRow]:
        kind = label_kind(self.labels)

        def parse(row: dict[str, Any]) -> LabelledRow:
            example = kind.read_example(row[kind.example_name]) if kind else _read_utterance(row)
            return LabelledRow(example, row["pieces"])

        return self._rows(_labels_file(self.path, self.index_file(split).stem), split, parse)

    @property
    def has_pairs(self) -> bool:
        return "reading" in self.manifest

    def pairs(self, split: str) -> list[Transcript]:
        """The split's own lines are their correct sides, and `noisy-SPLIT` has each hypothesis."""
        if not self.has_pairs:
            raise WlmError(f"{self.path} has no pairs. Make it with `wlm prepare-pairs`.")
        path = self.index_file(split).with_suffix(".pairs.jsonl")
        return self._rows(path, split, lambda r: Transcript(tuple(r["hypotheses"]), r["correct"]))

    def _rows(self, path: Path, split: str, parse: Callable[[dict[str, Any]], Row]) -> list[Row]:
        rows = []
        for number, row in read_objects(path, read_lines(path)):
            try:
                rows.append(parse(row))
            except (KeyError, TypeError, ValueError) as error:
                raise LineError(path, number, "damaged. Prepare the data again.") from error
        if len(rows) != self.manifest.get("splits", {}).get(split, {}).get("lines", len(rows)):
            raise WlmError(f"{path} is cut short, or was changed. Prepare the data again.")
        return rows

    def _require_labels(self) -> None:
        if "labels" not in self.manifest:
            raise WlmError(f"{self.path} has no labels. Make it with `wlm prepare-labels`.")

    def _index(self, split: str) -> Path | None:
        return self._only(f"{split}.idx", f"{split}.*.idx")

    def _only(self, name: str, with_language: str) -> Path | None:
        """`fairseq-preprocess --source-lang en` puts the language in each file's name."""
        if (self.path / name).is_file():
            return self.path / name
        found = sorted(self.path.glob(with_language))
        if len(found) > 1:
            raise WlmError(f"{self.path} holds several languages. Prepare one, with --only-source.")
        return found[0] if found else None


def open_shards(data: str) -> list[PreparedFolder]:
    """The shards that fairseq's `a:b:c` names, each checked against the first one's dictionary."""
    folders = [PreparedFolder(Path(part).expanduser()) for part in data.split(os.pathsep)]
    shards = [shard for folder in folders for shard in folder.shards()]
    first = shards[0]
    for shard in shards[1:]:
        first.vocabulary.require_same(first.path, shard.vocabulary, shard.path)
        del shard.vocabulary  # One copy for each of many shards would add up.
    return shards


def read_dictionary(path: Path) -> list[str]:
    """The entries of a fairseq dict.txt, in order."""
    entries = []
    for number, line in read_lines(path):
        entry, _, count = line.rstrip().removesuffix(" #fairseq:overwrite").rpartition(" ")
        if not entry or not count.lstrip("-").isdigit():
            raise LineError(
                path, number, "not a dictionary entry. Write `symbol count` on each line."
            )
        entries.append(entry)
    return entries


def _read_phrases(path: Path, vocabulary: Vocabulary, count: int) -> list[tuple[int, ...]]:
    ids = {symbol: id_ for id_, symbol in enumerate(vocabulary.spellings)}
    phrases = [
        tuple(ids.get(piece, -1) for piece in line.split(" ")) for _, line in read_lines(path)
    ]
    if len(phrases) != count or any(-1 in phrase for phrase in phrases):
        raise WlmError(f"{path} is cut short, or was changed. Prepare the data again.")
    return phrases


def write_vocabulary(folder: Path, vocabulary: Vocabulary) -> None:
    # fairseq needs a count, but orders the symbols by line.
    entries = "".join(f"{entry} 1\n" for entry in vocabulary.distinct_entries)
    (folder / DICTIONARY).write_text(entries, encoding="utf-8")
    if vocabulary.phrases:
        spelled = (" ".join(vocabulary.spellings[n] for n in each) for each in vocabulary.phrases)
        (folder / PHRASES).write_text("\n".join(spelled) + "\n", encoding="utf-8")
    if tokenizer := vocabulary.tokenizer:
        (folder / tokenizer.file_name).write_bytes(tokenizer.model)


def write_manifest(folder: Path, vocabulary: Vocabulary, **contents: Any) -> None:
    manifest = {
        **version_stamp(),
        "fingerprint": vocabulary.fingerprint,
        "tokenizer": vocabulary.tokenizer and vocabulary.tokenizer.kind,
        **({"phrases": len(vocabulary.phrases)} if vocabulary.phrases else {}),
        **contents,
    }
    text = json.dumps(manifest, ensure_ascii=False, indent=2)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def write_domain(folder: Path, domain: Domain) -> None:
    text = json.dumps(domain.state(), ensure_ascii=False, indent=1)
    (folder / DOMAIN).write_text(text + "\n", encoding="utf-8")


def write_labelled_rows(folder: Path, split: str, rows: Iterable[LabelledRow]) -> None:
    with _labels_file(folder, split).open("w", encoding="utf-8") as file:
        for row in rows:
            record = {**_example_state(row.utterance), "pieces": row.piece_counts}
            print(json.dumps(record, ensure_ascii=False), file=file)


def write_pairs(folder: Path, split: str, pairs: Iterable[Transcript]) -> None:
    with (folder / f"{split}.pairs.jsonl").open("w", encoding="utf-8") as file:
        for pair in pairs:
            record = {"hypotheses": pair.hypotheses, "correct": pair.reference_text}
            print(json.dumps(record, ensure_ascii=False), file=file)


def _example_state(example: Utterance) -> dict[str, Any]:
    if kind := label_kind(example):
        return {kind.example_name: kind.example_state(example)}
    state = {"words": example.words, "tags": example.tags, "intent": example.intent}
    optional = {
        "second": second_of(example),
        "score": score_of(example),
        "written": example.written,
    }
    return {**state, **{key: value for key, value in optional.items() if value is not None}}


def _read_utterance(row: dict[str, Any]) -> Utterance:
    tags = None if row["tags"] is None else tuple(row["tags"])
    utterance = Utterance(tuple(row["words"]), tags, row["intent"], written=row.get("written"))
    return with_score(with_second(utterance, row.get("second")), row.get("score"))


def _labels_file(folder: Path, split: str) -> Path:
    return folder / f"{split}.labels.jsonl"


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return migrate_manifest(json.loads(path.read_bytes()), path.parent)
    except (KeyError, RecursionError, TypeError, ValueError) as error:
        raise WlmError(f"{path} is damaged, or not ours. Prepare the data again.") from error

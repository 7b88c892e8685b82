"""Checks and normalizes the utterances that each format's reader finds, and counts the repairs."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.labelled.slot_values import SlotValues
from fairseq_wlm.text.iob import OUTSIDE, from_bioes, is_tag
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.utterance import Utterance, score_of, second_of, with_score, with_second
from fairseq_wlm.text.words import composed, split_words, tidy

logger = logging.getLogger(__name__)

SPLIT_NAMES = {
    "train": ("train", "training"),
    "valid": ("valid", "dev", "devel", "development", "val", "validation"),
    "test": ("test", "testing"),
}


class BadRecordError(Exception):
    """A fault in the utterance being read, with its remedy. The collector adds the line."""


@dataclass(frozen=True)
class Row:
    line: int
    utterance: Utterance
    id: str | None = None
    split: str | None = None  # If the file holds several.


@dataclass
class Collector:
    """Read each record within `with collector.at(line)`."""

    path: Path
    rows: list[Row] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)
    metric: str | None = None  # If the file is of a sentence task.
    values: SlotValues = field(default_factory=SlotValues)
    text: str = ""  # That of the record being read, as it was written.
    _first_repairs: dict[str, int] = field(default_factory=dict)
    _line: int = 0

    @property
    def is_sentence_task(self) -> bool:
        return self.metric is not None

    def at(self, line: int) -> "Collector":
        self._line, self.text = line, ""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, BadRecordError):
            which = ""
            if self.rows and self.rows[-1].line == self._line:
                kind = label_kind(self.rows[-1].utterance)
                which = f"{kind.example_name if kind else 'utterance'} {len(self.rows) + 1}: "
            raise LineError(self.path, self._line, f"{which}{error}") from None

    def repaired(self, what: str) -> None:
        self.repairs[what] += 1
        self._first_repairs.setdefault(what, self._line)

    def warn(self, message: str) -> None:
        logger.warning("%s, line %d: %s", self.path, self._line, message)

    def add(
        self,
        words: Sequence[str],
        tags: Sequence[str] | None,
        intent: str | None,
        id_: object = None,
        split: object = None,
    ) -> None:
        if tags is not None:
            words, tags = _one_tag_each(words, self._iob(tags, len(words)))
        words, written = split_words(" ".join(words)), split_words(self.text)
        is_cut = written != words and "".join(written) == "".join(words)
        utterance = Utterance(
            words,
            None if tags is None else tuple(tags),
            None if intent is None else tidy(intent),
            written=" ".join(written) if is_cut else None,
        )
        self.add_example(utterance, id_, split)

    def add_sentences(
        self,
        first: str,
        second: str | None,
        label: object,
        id_: object = None,
        split: object = None,
    ) -> None:
        """Add a sentence or a pair, with its class or score. `label` is None in a test file."""
        utterance = Utterance(split_words(first))
        utterance = with_second(utterance, None if second is None else split_words(second))
        if label is not None and self.metric == "pearson":
            try:
                score = float(str(label))
            except ValueError:
                score = math.nan
            if not math.isfinite(score):
                raise BadRecordError(f"the score is {label!r}. Give a number, such as 3.5.")
            utterance = with_score(utterance, score)
        elif label is not None:
            if not tidy(str(label)):
                raise BadRecordError("no label. Give each row one, or remove the row.")
            utterance = replace(utterance, intent=tidy(str(label)))
        self.add_example(utterance, id_, split)

    def add_example(self, example: Utterance, id_: object = None, split: object = None) -> None:
        """Add an example as it is, such as one of a registered kind of label."""
        name = None if id_ is None else str(id_)
        self.rows.append(Row(self._line, example, name, split_name(split)))

    def finish(self) -> None:
        """Warn of the repairs, and refuse a file in which only some rows have a kind of label."""
        rows = self.rows
        lacking_by_field = {
            "intent": [row for row in rows if row.utterance.intent is None],
            "slot tags": [row for row in rows if row.utterance.tags is None],
            "second sentence": [row for row in rows if second_of(row.utterance) is None],
            "score": [row for row in rows if score_of(row.utterance) is None],
            "split": [row for row in rows if row.split is None],
        }
        if rows and (kind := label_kind(rows[0].utterance)):
            unlabelled = [row for row in rows if not kind.labels_in([row.utterance])]
            lacking_by_field[kind.label_name] = unlabelled
        for name, lacking in lacking_by_field.items():
            if 0 < len(lacking) < len(self.rows):
                problem = f"no {name}, unlike other utterances. Label all of them alike."
                raise LineError(self.path, lacking[0].line, problem)
        for what, line in self._first_repairs.items():
            count = self.repairs[what]
            logger.warning("%s: %s (%d, the first at line %d).", self.path, what, count, line)

    def _iob(self, tags: Sequence[str], words: int) -> Sequence[str]:
        if len(tags) != words:
            raise BadRecordError(
                f"{len(tags)} tags for {words} words. Give each word exactly one tag."
            )
        given = tuple(composed(tag.strip()) for tag in tags)
        converted = from_bioes(given)
        for tag in converted:
            if not is_tag(tag):
                raise BadRecordError(f"{tag[:80]!r} is not an IOB tag. Use O, B-name or I-name.")
        if converted != given:
            self.repairs["utterances with BIOES tags, read as IOB2"] += 1
        if len(" ".join(converted).split()) > words:
            self.repaired("spaces in slot names, replaced with _")
            return ["_".join(tag.split()) for tag in converted]
        return converted


def _one_tag_each(tokens: Sequence[str], tags: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words and their tags, with a token such as `new york` split as a model would split it."""
    words, spread = [], []
    for token, tag in zip(tokens, tags, strict=True):
        parts = token.split()
        if not parts:
            raise BadRecordError("a token is blank. Remove it and its tag.")
        words += parts
        spread += [tag, *[tag if tag == OUTSIDE else f"I{tag[1:]}"] * (len(parts) - 1)]
    return words, spread


def split_name(given: object) -> str | None:
    if given in (None, ""):
        return None
    for split, names in SPLIT_NAMES.items():
        if str(given).strip().lower() in names:
            return split
    raise BadRecordError(f"the split is {given!r}. Use train, dev or test.")

"""The one table of the names that a column, or a JSON record's field, goes by."""

import re
from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from fairseq_wlm.errors import WlmError


class Column(Enum):
    """A kind of column. Its value lists its names, best first, as `column_name` spells them."""

    ID = (
        "id utterance_id utt_id uttid key file filename file_name wav_filename audio_filepath "
        "audio wav path name slurp_id sentence_id"
    )
    TEXT = (
        "text utterance sentence utt query transcript transcription words tokens word token "
        "seq.in seq_in"
    )
    TOKENS = "words tokens"
    # Recogniser output. Where a file names only one side, TEXT is the other.
    HYPOTHESES = (
        "hypotheses nbest n_best alternatives noisy hypothesis hyp heard pred_text prediction asr "
        "asr_text incorrect wrong predictions predicted predicted_text pred asr_output "
        "asr_transcript asr_hypothesis recognised recognized noisy_text"
    )
    REFERENCE = (
        "correct reference ref said gold correct_text corrected references ground_truth "
        "groundtruth truth gold_text reference_text ref_text clean_text corrected_text"
    )
    SCORES = "scores am_score am_scores score confidence"
    # These name the sides of a pair, but may also name an audio file or a class.
    SOURCE = "input source src error original_text"
    TARGET = "output target tgt clean"
    # Labels.
    TAGS = (
        "tags slot_labels slot_tags ner_tags iob_tags bio_tags iob bio slots labels tag slot "
        "slot_label ner seq.out seq_out"
    )
    INTENT = "intent intent_label intent_name intents label_text label category class"
    MARKED = "annot_utt sentence_annotation"
    ENTITIES = "entities spans"
    SPLIT = "partition split"

    def among(self, names: Collection[str]) -> str | None:
        return next(iter(self.all_among(names)), None)

    def all_among(self, names: Collection[str]) -> list[str]:
        return [name for name in self.value.split() if name in names]


TEXTS = (Column.TEXT, Column.MARKED, Column.HYPOTHESES, Column.REFERENCE, Column.SOURCE)
LABELS = (Column.TAGS, Column.INTENT, Column.MARKED, Column.ENTITIES)
KNOWN_NAMES = frozenset(name for column in Column for name in column.value.split())

# GLUE's and CLUE's names for a task's texts; and for its label, with the metric that goes with it.
TASK_TEXTS = (
    *(("sentence1", "sentence2"), ("#1_string", "#2_string"), ("question1", "question2")),
    *(("question", "sentence"), ("premise", "hypothesis"), ("text_a", "text_b")),
    *(("sentence",), ("text",)),
)
TASK_METRICS = {
    **{"quality": "f1", "is_duplicate": "f1", "acceptable": "matthews", "gold_label": "accuracy"},
    **{"label": "accuracy", "score": "pearson"},  # A score beside a class is some confidence.
}
COLA_COLUMNS = ["source", "acceptable", "mark", "sentence"]  # Its files have no header.


class ReadAs(NamedTuple):
    """The choices of --plain and --columns, which replace the recognition of a file's format."""

    plain: bool = False  # Each line is one text, whatever it looks like.
    columns: tuple[str, ...] = ()  # The column of the hypotheses, then any of the references.

    @classmethod
    def of_flags(cls, plain: bool, columns: str | None) -> "ReadAs":
        names = () if columns is None else tuple(map(column_name, columns.split(",")))
        if plain and names:
            raise WlmError("--plain reads no columns. Give either it or --columns.")
        if len(names) > 2 or not all(names) or len({*names}) < len(names):
            raise WlmError(f"--columns is {columns!r}. Name one, or two: HYPOTHESIS,REFERENCE.")
        return cls(plain, names)


AS_DETECTED = ReadAs()


class MissingColumnError(WlmError):
    """A file lacks a column that the user named."""


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def has_any(names: Collection[str], columns: Collection[Column]) -> bool:
    return any(column.among(names) for column in columns)


def task_columns(names: Collection[str]) -> tuple[tuple[str, ...], str | None]:
    """The columns of a sentence task's texts, and that of its label."""
    texts = next((each for each in TASK_TEXTS if all(name in names for name in each)), ())
    return texts, next((name for name in TASK_METRICS if name in names), None)

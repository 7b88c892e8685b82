"""The one table of the names that a column, or a JSON record's field, goes by."""

import re
from collections.abc import Collection
from enum import Enum


class Column(Enum):
    """Best first, as `column_name` spells them."""

    ID = (
        "id slurp_id utterance_id utt_id uttid sentence_id key file filename file_name "
        "wav_filename audio_filepath audio wav path name"
    )
    TEXT = (
        "text utterance sentence utt query transcript transcription words tokens word token "
        "seq.in seq_in"
    )
    TOKENS = "words tokens"
    # Recogniser output. Where a file names only one side, TEXT is the other.
    HYPOTHESES = (
        "hypotheses nbest alternatives noisy hypothesis hyp heard pred_text prediction asr "
        "asr_text original_text incorrect wrong"
    )
    REFERENCE = "correct reference ref said gold correct_text corrected"
    SCORES = "scores am_score am_scores score confidence"
    # These name the sides of a pair, but may also name an audio file or a class.
    SOURCE = "input source src error"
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
        return next((name for name in self.value.split() if name in names), None)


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


def column_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def has_any(names: Collection[str], columns: Collection[Column]) -> bool:
    return any(column.among(names) for column in columns)


def task_columns(names: Collection[str]) -> tuple[tuple[str, ...], str | None]:
    """The columns of a sentence task's texts, and that of its label."""
    texts = next((each for each in TASK_TEXTS if all(name in names for name in each)), ())
    return texts, next((name for name in TASK_METRICS if name in names), None)

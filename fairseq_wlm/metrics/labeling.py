"""Intent accuracy, conlleval's slot F1 and joint accuracy."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from fairseq_wlm.errors import WlmError
from fairseq_wlm.metrics.sentences import score_sentences
from fairseq_wlm.text.alignment import comparable
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance, intent_key, kinds_of_label

logger = logging.getLogger(__name__)


class _ValueScores(TypedDict, total=False):
    slot_value_f1: float | None  # Only where the reference was given.
    # Those that suit a sentence task.
    accuracy: float
    f1: float
    matthews: float
    pearson: float
    spearman: float


class LabelingScores(_ValueScores):
    """In percent. A score is None where there is nothing of its kind to compare."""

    intent_accuracy: float | None
    slot_f1: float | None
    joint_accuracy: float | None
    utterances: int


@dataclass
class LabelingCounts:
    """Counts add up across batches and workers, which scores do not."""

    utterances: int = 0
    wholly_correct: int = 0
    with_intent: int = 0
    correct_intents: int = 0
    with_tags: int = 0
    gold_spans: int = 0
    predicted_spans: int = 0
    correct_spans: int = 0

    def add(
        self,
        gold: Utterance,
        predicted: Utterance,
        exact_intents: bool = False,
        strict: bool = False,
    ) -> None:
        """Count what `gold` is labelled with. A label that `predicted` lacks is wrong."""
        intent_right = slots_right = True
        if gold.intent is not None:
            key = str if exact_intents else intent_key
            intent_right = predicted.intent is not None and key(predicted.intent) == key(
                gold.intent
            )
            self.with_intent += 1
            self.correct_intents += intent_right
        if gold.tags is not None:
            wanted, found = set(spans(gold.tags, strict)), set(spans(predicted.tags or (), strict))
            slots_right = wanted == found
            self.with_tags += 1
            self.gold_spans += len(wanted)
            self.predicted_spans += len(found)
            self.correct_spans += len(wanted & found)
        self.utterances += 1
        self.wholly_correct += intent_right and slots_right

    def scores(self) -> LabelingScores:
        slot_f1 = _percent(2 * self.correct_spans, self.gold_spans + self.predicted_spans)
        return LabelingScores(
            intent_accuracy=_percent(self.correct_intents, self.with_intent),
            slot_f1=(slot_f1 or 0.0) if self.with_tags else None,
            joint_accuracy=_percent(self.wholly_correct, self.utterances),
            utterances=self.utterances,
        )


def score_utterances(
    gold: Sequence[Utterance],
    predicted: Sequence[Utterance],
    exact_intents: bool = False,
    strict: bool = False,
    is_sentence_task: bool = False,
) -> LabelingScores:
    """Score a corpus on the kinds of label that both sides have."""
    wanted, given = kinds_of_label(gold), kinds_of_label(predicted)
    if not wanted & given:
        raise WlmError(
            f"the gold data has {' and '.join(sorted(wanted)) or 'no labels'} and the predictions "
            f"have {' and '.join(sorted(given)) or 'no labels'}. Give both the same kind of label."
        )
    for kind in wanted - given:
        logger.warning("the predictions have no %s, so joint accuracy leaves them out.", kind)
    if strict and any(spans(each.tags) != spans(each.tags, True) for each in gold if each.tags):
        logger.warning(
            "some gold slots begin with I-, and --strict does not count them. If the tags are "
            "IOB1, run `wlm convert` on them first."
        )
    counts = LabelingCounts()
    for truth, guess in zip(gold, predicted, strict=True):
        tags = truth.tags if "slots" in given else None
        intent = truth.intent if "intents" in given else None
        counts.add(Utterance(truth.words, tags, intent), guess, exact_intents, strict)
    scores = counts.scores()
    if "scores" in wanted:
        scores["joint_accuracy"] = None
    if is_sentence_task:
        scores.update(score_sentences(gold, predicted))  # type: ignore[typeddict-item]
    return scores


def slot_value_f1(
    said: Sequence[Utterance],
    predicted: Sequence[Utterance],
    strict: bool = False,
    normalization: Normalization = Normalization.NONE,
) -> float | None:
    """A slot is right if it has a name and the words that were said for it, wherever it stands."""

    def values(utterance: Utterance) -> Counter[tuple[str, ...]]:
        each = normalization.of_utterance(utterance)
        return Counter(
            (span.name, *map(comparable, each.words[span.start : span.end]))
            for span in spans(each.tags or (), strict)
        )

    if "slots" not in kinds_of_label(predicted):
        return None
    pairs = [(values(truth), values(guess)) for truth, guess in zip(said, predicted, strict=True)]
    correct = sum((wanted & found).total() for wanted, found in pairs)
    return _percent(2 * correct, sum((wanted + found).total() for wanted, found in pairs)) or 0.0


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None

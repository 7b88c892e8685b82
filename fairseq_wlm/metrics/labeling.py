"""Score a corpus: intent accuracy, slot F1, joint accuracy, and the metrics of GLUE."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypedDict

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.heads import ClassHead, ScoreHead, TagHead, count_labels, label_metrics
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import (
    LabelSet,
    SentenceExample,
    Utterance,
    kinds_of_label,
    score_of,
)
from fairseq_wlm.text.words import comparable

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
    """Intent and slot scores, in percent. One is None if there are no such labels."""

    intent_accuracy: float | None
    slot_f1: float | None
    joint_accuracy: float | None
    utterances: int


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
    if registered := label_kind(gold[0]):
        raise WlmError(
            f"the gold data has {registered.example_name}s, and no intents, slots or scores. Score "
            "it with `wlm score`, or with the model's `evaluate`."
        )
    for kind in wanted - given:
        logger.warning("the predictions have no %s, so joint accuracy leaves them out.", kind)
    if strict and any(spans(each.tags) != spans(each.tags, True) for each in gold if each.tags):
        logger.warning(
            "some gold slots begin with I-, and --strict does not count them. If the tags are "
            "IOB1, run `wlm convert` on them first."
        )
    if "slots" in wanted & given:  # A model cuts the text without seeing the gold slots' edges.
        gold, predicted = (
            list(map(Utterance.cut_like, *sides))
            for sides in ((gold, predicted), (predicted, gold))
        )
    classes = sorted({each.intent for each in (*gold, *predicted) if each.intent})
    labels = LabelSet(tuple(classes), (), "accuracy" if is_sentence_task else None)
    heads = {
        "intents": ClassHead(labels, exact_intents),
        "scores": ScoreHead(labels),
        "slots": TagHead(labels, strict=strict),
    }
    scores: Any = dict.fromkeys(("intent_accuracy", "slot_f1", "joint_accuracy"))
    scores["utterances"] = len(gold)
    scores |= label_metrics(count_labels([heads[kind] for kind in wanted & given], gold, predicted))
    if "pearson" in scores:  # This needs every rank, so validation cannot count it batch by batch.
        _, moments = heads["scores"].count(_ranked(gold), _ranked(predicted))
        scores["spearman"] = ScoreHead.metrics(moments)["pearson"]
    return scores


def score_sentences(gold: Sequence[Utterance], predicted: Sequence[Utterance]) -> dict[str, Any]:
    """Just the metrics of GLUE and CLUE."""
    scores = score_utterances(gold, predicted, is_sentence_task=True)
    return {name: value for name, value in scores.items() if name in _ValueScores.__annotations__}


def _ranked(utterances: Sequence[Utterance]) -> list[Utterance]:
    from scipy.stats import rankdata

    ranks = rankdata([score_of(each) or 0 for each in utterances])
    return [SentenceExample((), score=float(rank)) for rank in ranks]


def slot_value_f1(
    said: Sequence[Utterance],
    predicted: Sequence[Utterance],
    strict: bool = False,
    normalization: Normalization = Normalization.NONE,
) -> float | None:
    """F1 over (slot name, value) pairs, where the value has to be the words that were said."""

    def values(utterance: Utterance) -> Counter[tuple[str, ...]]:
        each = normalization.for_scoring(utterance)
        return Counter(
            (span.name, *map(comparable, each.words[span.start : span.end]))
            for span in spans(each.tags or (), strict)
        )

    if "slots" not in kinds_of_label(predicted):
        return None
    pairs = [(values(truth), values(guess)) for truth, guess in zip(said, predicted, strict=True)]
    correct = sum((wanted & found).total() for wanted, found in pairs)
    return 200 * correct / max(sum((wanted + found).total() for wanted, found in pairs), 1)

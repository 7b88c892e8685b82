"""Score answers to questions, and choose the threshold for "no answer"."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fairseq_wlm.extensions.questions.answer_overlap import require_scorer
from fairseq_wlm.extensions.questions.heads import ChoiceHead, SpanHead
from fairseq_wlm.extensions.questions.labels import AnswerLabels, AnswerSettings
from fairseq_wlm.extensions.questions.passages import EncodedQuestion
from fairseq_wlm.extensions.questions.question import Question, Reply


def score_answers(gold: Sequence[Question], replies: Sequence[Reply | None]) -> dict[str, Any]:
    """The scores of the replies, in percent. A question whose reply is None is wrong."""
    require_scorer(gold)
    labels = AnswerLabels.of(AnswerSettings(chooses=bool(gold[0].choices)))
    head = SpanHead(labels) if labels.finds_spans else ChoiceHead(labels)
    answered = [
        EncodedQuestion(each, reply=reply) for each, reply in zip(gold, replies, strict=True)
    ]
    _, sums = head.count(answered, answered)
    scores: dict[str, Any] = {**head.metrics(sums), "questions": len(gold)}
    if sums.get("has:questions") and sums.get("no:questions"):
        for name, key in (("exact_match", "exact"), ("f1", "f1")):
            scores[f"answerable_{name}"] = 100 * sums[f"has:{key}"] / sums["has:questions"]
        scores["unanswerable_exact_match"] = 100 * sums["no:exact"] / sums["no:questions"]
    return scores if gold[0].choices else scores | {"counted_as": gold[0].script.value}


def best_threshold(probabilities: Sequence[float], gains: Sequence[float]) -> float:
    """The threshold with the most F1, if answering a question adds its gain to that of silence.

    It lies midway between two of the `probabilities`.
    """
    levels, groups = np.unique(probabilities, return_inverse=True)
    from_level = np.append(np.bincount(groups, gains)[::-1].cumsum()[::-1], 0)
    between = np.array([0, *(levels[:-1] + levels[1:]) / 2, 1])
    return float(between[from_level.argmax()])

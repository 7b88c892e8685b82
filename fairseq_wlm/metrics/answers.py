"""Score answers to questions, and choose the threshold for "no answer"."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fairseq_wlm.runtime.answerer import Answerer
from fairseq_wlm.runtime.heads import ChoiceHead, SpanHead
from fairseq_wlm.runtime.passages import Posed
from fairseq_wlm.text.answer_overlap import compare_answer
from fairseq_wlm.text.question import Question, Reply
from fairseq_wlm.text.utterance import LabelSet


def score_answers(gold: Sequence[Question], replies: Sequence[Reply | None]) -> dict[str, Any]:
    """In percent. A question whose reply is None is wrong."""
    head = (ChoiceHead if gold[0].choices else SpanHead)(LabelSet((), ()))
    posed = [Posed(each, reply=reply) for each, reply in zip(gold, replies, strict=True)]
    _, sums = head.count(posed, posed)
    scores: dict[str, Any] = {**head.metrics(sums), "questions": len(gold)}
    if sums.get("has:questions") and sums.get("no:questions"):
        for name, key in (("exact_match", "exact"), ("f1", "f1")):
            scores[f"answerable_{name}"] = 100 * sums[f"has:{key}"] / sums["has:questions"]
        scores["unanswerable_exact_match"] = 100 * sums["no:exact"] / sums["no:questions"]
    return scores if gold[0].choices else scores | {"counted_as": gold[0].script.value}


def choose_threshold(answerer: Answerer, valid: Sequence[Question]) -> float:
    replies = list(answerer.replies(valid, reject_below=0))
    gains = [
        compare_answer(each, reply["answer"])[1] - compare_answer(each, "")[1]
        for each, reply in zip(valid, replies, strict=True)
    ]
    return best_threshold([reply["has_answer"] for reply in replies], gains)


def best_threshold(probabilities: Sequence[float], gains: Sequence[float]) -> float:
    """The threshold with the most F1, if answering a question adds its gain to that of silence.

    It lies midway between two of the `probabilities`.
    """
    levels, groups = np.unique(probabilities, return_inverse=True)
    from_level = np.append(np.bincount(groups, gains)[::-1].cumsum()[::-1], 0)
    between = np.array([0, *(levels[:-1] + levels[1:]) / 2, 1])
    return float(between[from_level.argmax()])

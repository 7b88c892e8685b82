"""The heads that answer a question: with a span of its passage, or with one of its choices.

Their logits have a row for each window, and a question may have several.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fairseq_wlm.extensions.questions.answer_overlap import compare_answer
from fairseq_wlm.extensions.questions.labels import AnswerLabels
from fairseq_wlm.extensions.questions.passages import EncodedQuestion
from fairseq_wlm.extensions.questions.question import Reply
from fairseq_wlm.runtime.backend import Array
from fairseq_wlm.runtime.heads import register_head
from fairseq_wlm.runtime.heads.base import IMPOSSIBLE, Head, Sums, cross_entropy, softmax
from fairseq_wlm.text.tokenizers import Offsets
from fairseq_wlm.text.utterance import UNSEEN

Questions = Sequence[EncodedQuestion]

_NO_WINDOW = -1


@register_head
class SpanHead(Head[EncodedQuestion]):
    """A start and an end logit for `<s>`, which means no answer, and for each piece of a window."""

    key = "spans"
    per_word = True

    @property
    def metric_names(self) -> list[str]:
        return ["exact_match", "f1"]

    def targets(self, gold: Questions) -> Array:
        return np.array([row for each in gold for row in _targets(each)], np.int64)

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return cross_entropy(logits.transpose(1, 2), batch[self.key]) / 2

    def decode(self, logits: Array, examples: Questions) -> list[EncodedQuestion]:
        rows = zip(examples, _first_rows(examples), strict=False)
        return [
            replace(each, reply=self._reply(each, logits[row : row + len(each.windows)]))
            for each, row in rows
        ]

    def count(self, gold: Questions, predicted: Questions) -> tuple[list[bool], Sums]:
        """A question with no reply at all is wrong."""
        counts = {f"{g}:{n}": 0.0 for g in ("has", "no") for n in ("questions", "exact", "f1")}
        for truth, guess in zip(gold, predicted, strict=True):
            group = "has" if truth.question.answers else "no"
            counts[f"{group}:questions"] += 1
            if guess.reply is not None:
                exact, f1 = compare_answer(truth.question, guess.reply["answer"])
                counts[f"{group}:exact"] += exact
                counts[f"{group}:f1"] += f1
        return [], counts

    @staticmethod
    def metrics(sums: Sums) -> dict[str, float]:
        if "has:questions" not in sums:
            return {}
        total = sums["has:questions"] + sums["no:questions"]
        return {
            name: 100 * (sums[f"has:{key}"] + sums[f"no:{key}"]) / total
            for name, key in (("exact_match", "exact"), ("f1", "f1"))
        }

    def _reply(self, encoded: EncodedQuestion, logits: Array) -> Reply:
        """The best span of any window, against the least score of "no answer" in any."""
        assert isinstance(self.labels, AnswerLabels)
        longest = self.labels.answers.longest
        spans = (
            _best_span(own[1 : len(offsets) + 1], offsets, longest)
            for own, offsets in zip(logits, encoded.offsets, strict=True)
        )
        score, start, end = max(spans, key=lambda span: span[0])
        has_answer = float(softmax(np.array([score, logits[:, 0].sum(axis=1).min()]))[0])
        if start == end or has_answer < self.labels.answers.threshold:
            return Reply(answer="", start=None, end=None, has_answer=has_answer)
        answer = encoded.question.passage[start:end]
        return Reply(answer=answer, start=start, end=end, has_answer=has_answer)


@register_head
class ChoiceHead(Head[EncodedQuestion]):
    """One logit for each window. A choice's score is that of its best window."""

    key = "choices"

    @property
    def metric_names(self) -> list[str]:
        return ["accuracy"]

    def targets(self, gold: Questions) -> Array:
        return np.array([each.question.label for each in gold], np.int64)

    def for_batch(self, gold: Questions) -> dict[str, Array]:
        return super().for_batch(gold) | {"choice_rows": _rows_by_choice(gold)}

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return cross_entropy(self._by_choice(logits, batch), batch[self.key])

    def predictions(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return self._by_choice(logits, batch).softmax(dim=1)

    def decode(self, logits: Array, examples: Questions) -> list[EncodedQuestion]:
        rows = _rows_by_choice(examples)
        scores = np.where(rows == _NO_WINDOW, IMPOSSIBLE, logits[rows, 0]).max(axis=2)
        decoded = []
        for each, probabilities in zip(examples, softmax(scores), strict=True):
            label, confidence = int(probabilities.argmax()), float(probabilities.max())
            reply = Reply(label=label, answer=each.question.choices[label], confidence=confidence)
            decoded.append(replace(each, reply=reply))
        return decoded

    def count(self, gold: Questions, predicted: Questions) -> tuple[list[bool], Sums]:
        pairs = zip(gold, predicted, strict=True)
        right = sum(b.reply is not None and b.reply["label"] == a.question.label for a, b in pairs)
        return [], {"with_choices": len(gold), "correct_choices": right}

    @staticmethod
    def metrics(sums: Sums) -> dict[str, float]:
        total = sums.get("with_choices")
        return {"accuracy": 100 * sums["correct_choices"] / total} if total else {}

    @staticmethod
    def _by_choice(logits: Any, batch: Mapping[str, Any]) -> Any:
        rows = batch["choice_rows"]
        return logits[:, 0].float()[rows].masked_fill(rows == _NO_WINDOW, IMPOSSIBLE).amax(dim=2)


def pieces_within(offsets: Sequence[Offsets], start: int, end: int) -> list[int]:
    """Which pieces have a character from `start` to `end`."""
    return [n for n, (first, last) in enumerate(offsets) if max(first, start) < min(last, end)]


def _targets(encoded: EncodedQuestion) -> list[tuple[int, int]]:
    """An answer that no window holds is not learned, since it is not "no answer" either."""
    located = encoded.question.located
    rows = [_ends(offsets, *located) if located else (0, 0) for offsets in encoded.offsets]
    is_lost = encoded.question.answers and not any(map(any, rows))
    return [(UNSEEN, UNSEEN)] * len(rows) if is_lost else rows


def _ends(offsets: Sequence[Offsets], start: int, end: int) -> tuple[int, int]:
    """A window that lacks any part of the answer has `<s>` for both."""
    inside = pieces_within(offsets, start, end)
    is_whole = inside and offsets[0][0] <= start and end <= offsets[-1][1]
    return (inside[0] + 1, inside[-1] + 1) if is_whole else (0, 0)


def _best_span(logits: Array, offsets: Sequence[Offsets], longest: int) -> tuple[float, int, int]:
    """The best span's score, and its offsets in the passage."""
    is_text = np.array([start < end for start, end in offsets], bool)
    if not is_text.any():
        return -math.inf, 0, 0
    starts, ends = np.where(is_text, logits.T, -math.inf)
    later = sliding_window_view(np.pad(ends, (0, longest - 1), constant_values=-math.inf), longest)
    # The longest of equals, since a model may give all the pieces of a phrase one state.
    scores = starts[:, None] + later[:, ::-1]
    first, shorter_by = divmod(int(scores.argmax()), longest)
    return float(scores.max()), offsets[first][0], offsets[first + longest - 1 - shorter_by][1]


def _first_rows(questions: Questions) -> list[int]:
    return list(accumulate((len(each.windows) for each in questions), initial=0))


def _rows_by_choice(questions: Questions) -> Array:
    """The row of each window's logit: [questions, choices, windows]."""
    shapes = [(len(each.question.choices), len(each.offsets)) for each in questions]
    rows = np.full((len(shapes), *np.max(shapes, axis=0)), _NO_WINDOW, np.int64)
    for own, first, (choices, windows) in zip(rows, _first_rows(questions), shapes, strict=False):
        own[:choices, :windows] = first + np.arange(choices * windows).reshape(choices, windows)
    return rows

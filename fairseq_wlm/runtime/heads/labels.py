"""The heads that label an utterance: with a class, a score, or a tag for each word."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...text.batching import pad
from ...text.iob import spans
from ...text.utterance import UNSEEN, Utterance, intent_key, score_of, with_score
from ..backend import Array
from ..crf import ConditionalRandomField
from .base import Head, Sums, cross_entropy, softmax

Utterances = Sequence[Utterance]


@dataclass(frozen=True)
class ClassHead(Head[Utterance]):
    """One class for each utterance: an intent, or the class of a GLUE task."""

    exact: bool = False  # Whether `a#b` differs from `b#a`.
    key = "intents"

    @property
    def metric_names(self) -> list[str]:
        own = self.labels.metric
        return [
            "joint_accuracy",
            "intent_accuracy",
            *(["accuracy", "matthews", own] if own else []),
        ]

    def targets(self, gold: Utterances) -> Array:
        return np.array([self.labels.intent_id(each.intent) for each in gold], np.int64)

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return cross_entropy(logits, batch[self.key])

    def decode(self, logits: Array, examples: Utterances) -> list[Utterance]:
        best = zip(examples, logits.argmax(axis=1).tolist(), strict=True)
        return [replace(each, intent=self.labels.intents[id_]) for each, id_ in best]

    def count(self, gold: Utterances, predicted: Utterances) -> tuple[list[bool], Sums]:
        pairs = [(one.intent, other.intent) for one, other in zip(gold, predicted, strict=True)]
        key = str if self.exact else intent_key
        right = [guess is not None and key(guess) == key(truth or "") for truth, guess in pairs]
        counts = {"with_intent": len(pairs), "correct_intents": sum(right)}
        for name in self.labels.intents if self.labels.is_sentence_task else ():
            counts[f"gold:{name}"] = sum(truth == name for truth, _ in pairs)
            counts[f"predicted:{name}"] = sum(guess == name for _, guess in pairs)
            counts[f"correct:{name}"] = pairs.count((name, name))
        return right, counts

    @staticmethod
    def metrics(sums: Sums) -> dict[str, float]:
        """F1 is that of the class 1, if there are just 0 and 1."""
        if not (total := sums.get("with_intent")):
            return {}
        scores = {"intent_accuracy": 100 * sums["correct_intents"] / total}
        if classes := [key.partition(":")[2] for key in sums if key.startswith("gold:")]:
            kinds = ("gold", "predicted", "correct")
            gold, found, correct = (np.array([sums[f"{k}:{c}"] for c in classes]) for k in kinds)
            scores["accuracy"] = float(100 * correct.sum() / total)
            if "1" in classes and {*classes} <= {"0", "1"}:
                scores["f1"] = _f1(sums["correct:1"], sums["gold:1"], sums["predicted:1"])
            spreads = (float(total**2 - side @ side) for side in (gold, found))
            scores["matthews"] = _correlation(float(total * correct.sum() - gold @ found), *spreads)
        return scores


class ScoreHead(Head[Utterance]):
    """One number for each utterance, as in GLUE's STS-B."""

    key = "scores"

    @property
    def metric_names(self) -> list[str]:
        return ["pearson"]

    def targets(self, gold: Utterances) -> Array:
        return np.array([score_of(each) or 0 for each in gold], np.float32)

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return (logits[:, 0].float() - batch[self.key].float()).square().sum()

    def predictions(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return logits.float()

    def decode(self, logits: Array, examples: Utterances) -> list[Utterance]:
        scored = zip(examples, logits[:, 0].tolist(), strict=True)
        return [with_score(each, score) for each, score in scored]

    def count(self, gold: Utterances, predicted: Utterances) -> tuple[list[bool], Sums]:
        """A score is never just right or wrong."""
        values = [
            (score_of(a) or 0, score_of(b) or 0) for a, b in zip(gold, predicted, strict=True)
        ]
        powers = (0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)
        return [], {f"moment:{m}{n}": sum(x**m * y**n for x, y in values) for m, n in powers}

    @staticmethod
    def metrics(sums: Sums) -> dict[str, float]:
        if not (total := sums.get("moment:00")):
            return {}
        x, y, xx, xy, yy = (sums[f"moment:{key}"] for key in ("10", "01", "20", "11", "02"))
        return {"pearson": _correlation(total * xy - x * y, total * xx - x * x, total * yy - y * y)}


@dataclass(frozen=True)
class TagHead(Head[Utterance]):
    """An IOB tag for each word. Its metric is conlleval's slot F1."""

    crf: ConditionalRandomField | None = None
    strict: bool = False  # Whether a slot counts only if it begins with B-.
    key = "tags"
    per_word = True

    @property
    def metric_names(self) -> list[str]:
        return ["joint_accuracy", "slot_f1"]

    def targets(self, gold: Utterances) -> Array:
        """An utterance that has no tags has a negative target for each word, and so no loss."""
        rows = [[*map(self.labels.tag_id, e.tags or ())] or [UNSEEN] * len(e.words) for e in gold]
        return pad(rows, UNSEEN)

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        if self.crf is None:
            return cross_entropy(logits, batch[self.key])
        return self.crf.loss(logits, batch[self.key], batch["net_input"]["word_positions"] > 0)

    def decode(self, logits: Array, examples: Utterances) -> list[Utterance]:
        return self.decode_with_probabilities(logits, examples)[0]

    def decode_with_probabilities(
        self, logits: Array, utterances: Utterances
    ) -> tuple[list[Utterance], Array]:
        """The probabilities are of each tag at each word: [batch, words, tags]."""
        lengths, names = np.array([len(each.words) for each in utterances]), self.labels.tags
        if self.crf:
            best, probabilities = self.crf.chain.decode(logits, lengths)
        else:
            best, probabilities = logits.argmax(axis=2), softmax(logits)
        labelled = [
            replace(each, tags=tuple(names[id_] for id_ in row[: len(each.words)]))
            for each, row in zip(utterances, best.tolist(), strict=True)
        ]
        return labelled, probabilities

    def count(self, gold: Utterances, predicted: Utterances) -> tuple[list[bool], Sums]:
        wanted, found = (
            [{*spans(u.tags or (), self.strict)} for u in s] for s in (gold, predicted)
        )
        return [one == other for one, other in zip(wanted, found, strict=True)], {
            "with_tags": len(gold),
            "gold_spans": sum(map(len, wanted)),
            "predicted_spans": sum(map(len, found)),
            "correct_spans": sum(map(len, map(set.intersection, wanted, found))),
        }

    @staticmethod
    def metrics(sums: Sums) -> dict[str, float]:
        counts = (sums[f"{kind}_spans"] for kind in ("correct", "gold", "predicted"))
        return {"slot_f1": _f1(*counts)} if sums.get("with_tags") else {}


def _f1(correct: float, gold: float, predicted: float) -> float:
    return 200 * correct / max(gold + predicted, 1)


def _correlation(covariance: float, one: float, other: float) -> float:
    """Pearson's correlation in percent, from a covariance and two variances; 0 if undefined."""
    return 100 * covariance / math.sqrt(one * other) if min(one, other) > 1e-9 else 0.0

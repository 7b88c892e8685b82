"""The kinds of output that a model has: each with its targets, loss, decoding and metrics.

A loss uses only its tensors' own methods, so this module needs no torch. A metric is derived from
counts, which add up across batches and workers.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from fairseq_wlm.runtime.backend import Array
from fairseq_wlm.runtime.crf import ConditionalRandomField
from fairseq_wlm.text.batching import pad
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.utterance import UNSEEN, LabelSet, Utterance, intent_key
from fairseq_wlm.text.words import Words

Utterances = Sequence[Utterance]
Sums = Mapping[str, float]


@dataclass(frozen=True)
class Head(ABC):
    labels: LabelSet

    key: ClassVar[str]  # Of its targets, in a training batch.
    per_word: ClassVar[bool] = False  # Which of a back end's two outputs is its own.

    @property
    @abstractmethod
    def metric_names(self) -> list[str]: ...

    @abstractmethod
    def targets(self, gold: Utterances) -> Array: ...

    @abstractmethod
    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        """Summed over the batch."""

    @abstractmethod
    def decode(self, logits: Array, utterances: Utterances) -> list[Utterance]:
        """`utterances`, with this head's likeliest labels."""

    @abstractmethod
    def count(self, gold: Utterances, predicted: Utterances) -> tuple[list[bool], Sums]:
        """Whether each prediction is right, and the counts for `metrics`."""

    @staticmethod
    @abstractmethod
    def metrics(sums: Sums) -> dict[str, float]:
        """In percent: those that `sums` has counts for."""


@dataclass(frozen=True)
class ClassHead(Head):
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
        return _cross_entropy(logits, batch[self.key])

    def decode(self, logits: Array, utterances: Utterances) -> list[Utterance]:
        best = zip(utterances, logits.argmax(axis=1).tolist(), strict=True)
        return [replace(each, intent=self.labels.intents[id_]) for each, id_ in best]

    def count(self, gold: Utterances, predicted: Utterances) -> tuple[list[bool], Sums]:
        pairs = [(one.intent, other.intent) for one, other in zip(gold, predicted, strict=True)]
        key = str if self.exact else intent_key
        right = [guess is not None and key(guess) == key(truth or "") for truth, guess in pairs]
        counts = {"with_intent": len(pairs), "correct_intents": sum(right)}
        for name in self.labels.intents if self.labels.metric else ():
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


class ScoreHead(Head):
    """One number for each utterance, as in GLUE's STS-B."""

    key = "scores"

    @property
    def metric_names(self) -> list[str]:
        return ["pearson"]

    def targets(self, gold: Utterances) -> Array:
        return np.array([each.score or 0 for each in gold], np.float32)

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        return (logits[:, 0].float() - batch[self.key].float()).square().sum()

    def decode(self, logits: Array, utterances: Utterances) -> list[Utterance]:
        scored = zip(utterances, logits[:, 0].tolist(), strict=True)
        return [replace(each, score=score) for each, score in scored]

    def count(self, gold: Utterances, predicted: Utterances) -> tuple[list[bool], Sums]:
        """A score is never just right or wrong."""
        values = [(a.score or 0, b.score or 0) for a, b in zip(gold, predicted, strict=True)]
        powers = (0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)
        return [], {f"moment:{m}{n}": sum(x**m * y**n for x, y in values) for m, n in powers}

    @staticmethod
    def metrics(sums: Sums) -> dict[str, float]:
        if not (total := sums.get("moment:00")):
            return {}
        x, y, xx, xy, yy = (sums[f"moment:{key}"] for key in ("10", "01", "20", "11", "02"))
        return {"pearson": _correlation(total * xy - x * y, total * xx - x * x, total * yy - y * y)}


@dataclass(frozen=True)
class TagHead(Head):
    """An IOB tag for each word. Its metric is conlleval's slot F1."""

    crf: ConditionalRandomField | None = None
    strict: bool = False  # Whether a slot counts only if it begins with B-.
    key = "tags"
    per_word = True

    @property
    def metric_names(self) -> list[str]:
        return ["joint_accuracy", "slot_f1"]

    def targets(self, gold: Utterances) -> Array:
        return pad([list(map(self.labels.tag_id, each.tags or ())) for each in gold], UNSEEN)

    def loss(self, logits: Any, batch: Mapping[str, Any]) -> Any:
        if self.crf is None:
            return _cross_entropy(logits, batch[self.key])
        return self.crf.loss(logits, batch[self.key], batch["net_input"]["word_positions"] > 0)

    def decode(self, logits: Array, utterances: Utterances) -> list[Utterance]:
        return self.decode_with_probabilities(logits, utterances)[0]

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


def heads_for(labels: LabelSet, crf: ConditionalRandomField | None = None) -> list[Head]:
    sentence = ScoreHead(labels) if labels.regresses else labels.intents and ClassHead(labels)
    return [head for head in (sentence, labels.tags and TagHead(labels, crf)) if head]


def decode(heads: Sequence[Head], logits: Sequence[Any], words: Sequence[Words]) -> list[Utterance]:
    """Label each row of `words`, from a back end's two outputs."""
    utterances = list(map(Utterance, words))
    for head in heads:
        utterances = head.decode(logits[head.per_word], utterances)
    return utterances


def count_labels(heads: Sequence[Head], gold: Utterances, predicted: Utterances) -> Sums:
    verdicts, counts = zip(*(head.count(gold, predicted) for head in heads), strict=True)
    joint = list(map(all, zip(*verdicts, strict=True)))
    own = {key: value for each in counts for key, value in each.items()}
    return {"utterances": len(joint), "wholly_correct": sum(joint), **own}


def label_metrics(sums: Sums) -> dict[str, float]:
    """Every head's metrics; and joint accuracy, the share of utterances that are wholly right."""
    scores = ClassHead.metrics(sums) | TagHead.metrics(sums) | ScoreHead.metrics(sums)
    if total := sums.get("utterances"):
        scores["joint_accuracy"] = 100 * sums["wholly_correct"] / total
    return scores


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _cross_entropy(logits: Any, targets: Any) -> Any:
    chosen = logits.float().log_softmax(dim=-1).gather(-1, targets.clamp(min=0)[..., None])
    return -(chosen[..., 0] * (targets != UNSEEN)).sum()


def _f1(correct: float, gold: float, predicted: float) -> float:
    return 200 * correct / max(gold + predicted, 1)


def _correlation(covariance: float, one: float, other: float) -> float:
    """From a covariance and the two variances. Where it is undefined, it is 0."""
    return 100 * covariance / math.sqrt(one * other) if min(one, other) > 1e-9 else 0.0

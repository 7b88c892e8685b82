"""The kinds of output that a model has: each with its targets, loss, decoding and metrics.

A loss uses only its tensors' own methods, so this package needs no torch. A metric is derived from
counts, which add up across batches and workers.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from ...text.label_kinds import label_kind
from ...text.utterance import LabelSet
from ..crf import ConditionalRandomField
from .base import Example, Head, Sums, softmax
from .labels import ClassHead, ScoreHead, TagHead

__all__ = ["ClassHead", "Head", "ScoreHead", "Sums", "TagHead", "softmax"]

Heads = Sequence[Head[Any]]
_HeadClass = TypeVar("_HeadClass", bound=type[Head[Any]])

_head_classes: list[type[Head[Any]]] = [ClassHead, TagHead, ScoreHead]


def register_head(head: _HeadClass) -> _HeadClass:
    """Have validation log the metrics of a plugin's head, as a class decorator."""
    _head_classes.append(head)
    return head


def heads_for(labels: LabelSet, crf: ConditionalRandomField | None = None) -> list[Head[Any]]:
    if kind := label_kind(labels):
        return list(kind.heads(labels))
    sentence = ScoreHead(labels) if labels.regresses else labels.intents and ClassHead(labels)
    return [head for head in (sentence, labels.tags and TagHead(labels, crf)) if head]


def decode(heads: Heads, logits: Sequence[Any], examples: Sequence[Example]) -> list[Example]:
    """`examples` with the likeliest labels, from a back end's two outputs."""
    for head in heads:
        examples = head.decode(logits[head.per_word], examples)
    return list(examples)


def count_labels(heads: Heads, gold: Sequence[Example], predicted: Sequence[Example]) -> Sums:
    verdicts, counts = zip(*(head.count(gold, predicted) for head in heads), strict=True)
    joint = list(map(all, zip(*verdicts, strict=True)))
    own = {key: value for each in counts for key, value in each.items()}
    return {"utterances": len(joint), "wholly_correct": sum(joint), **own}


def label_metrics(sums: Sums) -> dict[str, float]:
    """Every head's metrics; and joint accuracy, the share of utterances that are wholly right."""
    scores = {name: value for head in _head_classes for name, value in head.metrics(sums).items()}
    if total := sums.get("utterances"):
        scores["joint_accuracy"] = 100 * sums["wholly_correct"] / total
    return scores

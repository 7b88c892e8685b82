"""The agreement loss, which pulls the predictions of AMBERT's two streams together."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from fairseq_wlm.runtime.heads import ChoiceHead, Head, ScoreHead

_EPSILON = 1e-12  # The square root has no gradient at 0.


def disagreement(head: Head[Any], fine: Any, coarse: Any, batch: Mapping[str, Any]) -> Tensor:
    """The Euclidean distance between the predictions from two streams' logits, summed by row."""
    difference = _predictions(head, fine, batch) - _predictions(head, coarse, batch)
    return (difference.square().sum(dim=1) + _EPSILON).sqrt().sum()


def _predictions(head: Head[Any], logits: Tensor, batch: Mapping[str, Any]) -> Tensor:
    """A score, or the probability of each outcome, as [rows, outcomes]."""
    if isinstance(head, ScoreHead):
        return logits.float()
    if isinstance(head, ChoiceHead):
        return head.by_choice(logits, batch).softmax(dim=1)
    return logits.float().softmax(dim=1).flatten(1)

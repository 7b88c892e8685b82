"""The agreement loss, which pulls the predictions of AMBERT's two streams together."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from fairseq_wlm.runtime.heads import Head

_EPSILON = 1e-12  # The square root has no gradient at 0.


def disagreement(head: Head[Any], fine: Any, coarse: Any, batch: Mapping[str, Any]) -> Tensor:
    """The Euclidean distance between the predictions from two streams' logits, summed by row."""
    difference = head.predictions(fine, batch) - head.predictions(coarse, batch)
    return (difference.square().sum(dim=1) + _EPSILON).sqrt().sum()

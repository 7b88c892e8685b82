"""Perplexity and accuracy on the labelled positions of warped text."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fairseq_wlm.warping.operations import AnyOperation, all_operations

# Cap on the mean loss in nats, beyond which exp overflows.
_HOPELESS = 700


@dataclass(frozen=True)
class TokenCounts:
    labels: float
    correct: float
    nats: float

    @classmethod
    def read(
        cls, sums: Mapping[str, float], operations: Iterable[AnyOperation] | None = None
    ) -> "TokenCounts":
        """Add up the counts of `operations`, or of all, from sums keyed by `count_key`."""
        chosen = all_operations() if operations is None else list(operations)
        totals = {name: sum(sums[count_key(each, name)] for each in chosen) for name in COUNTS}
        return cls(**totals)

    @property
    def perplexity(self) -> float | None:
        return math.exp(min(self.nats / self.labels, _HOPELESS)) if self.labels else None

    @property
    def accuracy(self) -> float | None:
        """The share of labels that were predicted, in percent."""
        return 100 * self.correct / self.labels if self.labels else None


COUNTS = ("labels", "correct", "nats")


def count_key(operation: AnyOperation, count: str) -> str:
    return f"{operation.name.lower()}_{count}"

"""Perplexity and accuracy on the labelled positions of warped text."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fairseq_wlm.text.warp import OPERATIONS, Operation

# Cap on the mean loss in nats, beyond which exp overflows.
_HOPELESS = 700


@dataclass(frozen=True)
class TokenCounts:
    labels: float
    correct: float
    nats: float

    @classmethod
    def read(
        cls, sums: Mapping[str, float], operations: Iterable[Operation] = OPERATIONS
    ) -> "TokenCounts":
        """Add up the counts of `operations`, from sums keyed by `count_key`."""
        return cls(*(sum(sums[count_key(each, name)] for each in operations) for name in COUNTS))

    @property
    def perplexity(self) -> float | None:
        return math.exp(min(self.nats / self.labels, _HOPELESS)) if self.labels else None

    @property
    def accuracy(self) -> float | None:
        """In percent."""
        return 100 * self.correct / self.labels if self.labels else None


COUNTS = ("labels", "correct", "nats")


def count_key(operation: Operation, count: str) -> str:
    return f"{operation.name.lower()}_{count}"

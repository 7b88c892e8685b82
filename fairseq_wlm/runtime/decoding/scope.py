"""Which requests a labeler is for: those whose embeddings lie near some intent's examples.

The measure is Mahalanobis distance to the nearest intent's mean, with one covariance for all
intents (Lee et al., 2018; Podolskiy et al., 2021).
"""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

# Of the mean variance, added in every direction, since examples may be fewer than dimensions.
_SHRINKAGE = 0.1


@dataclass(frozen=True, eq=False)
class Scope:
    whitening: Floats  # [width, width]. After it, the distance is Euclidean.
    centres: Floats  # [intents, width], whitened.
    threshold: float = math.inf

    @classmethod
    def learn(cls, embeddings: Floats, intents: Sequence[str]) -> "Scope":
        points = _unit(embeddings).astype(np.float64)
        names, groups = np.unique(intents, return_inverse=True)
        means = np.stack([points[groups == each].mean(axis=0) for each in range(len(names))])
        offsets = points - means[groups]
        variances, axes = np.linalg.eigh(offsets.T @ offsets / len(points))
        whitening = axes / np.sqrt(variances + max(_SHRINKAGE * variances.mean(), 1e-9))
        return cls(whitening.astype(np.float32), (means @ whitening).astype(np.float32))

    def distance(self, embedding: Floats) -> float:
        offsets = self.centres - embedding @ self.whitening / max(
            math.sqrt(embedding @ embedding), 1e-9
        )
        return math.sqrt(np.einsum("ij,ij->i", offsets, offsets).min())

    def state(self) -> dict[str, Any]:
        rows = np.concatenate([self.whitening, self.centres]).astype("<f4")
        return {
            "width": len(self.whitening),
            "rows": base64.b64encode(rows.tobytes()).decode(),
            "threshold": self.threshold,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Scope":
        width = state["width"]
        rows = np.frombuffer(base64.b64decode(state["rows"]), "<f4").reshape(-1, width)
        return cls(rows[:width], rows[width:], state["threshold"])


def _unit(embeddings: Floats) -> Floats:
    return embeddings / np.maximum(np.linalg.norm(embeddings, axis=-1, keepdims=True), 1e-9)

"""Out-of-scope detection, by the distance from a sentence embedding to the training examples.

The measure is Mahalanobis distance to the nearest intent's mean, with one covariance for all
intents (Lee et al., 2018; Podolskiy et al., 2021). For a model that scores intents by cosine, it is
the plain distance between unit vectors.
"""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

# The share of the mean variance that is added in every direction, since examples may be fewer
# than dimensions.
_SHRINKAGE = 0.1


@dataclass(frozen=True, eq=False)
class Scope:
    """The intents' Gaussians, and the distance beyond which an utterance is out of scope."""

    whitening: Floats  # [width, width]. After it, the distance is Euclidean.
    centres: Floats  # [intents, width], whitened.
    threshold: float = math.inf

    @classmethod
    def learn(cls, embeddings: Floats, intents: Sequence[str]) -> "Scope":
        points = _unit_length(embeddings).astype(np.float64)
        names, groups = np.unique(intents, return_inverse=True)
        means = np.stack([points[groups == each].mean(axis=0) for each in range(len(names))])
        offsets = points - means[groups]
        variances, axes = np.linalg.eigh(offsets.T @ offsets / len(points))
        whitening = axes / np.sqrt(variances + max(_SHRINKAGE * variances.mean(), 1e-9))
        return cls(whitening.astype(np.float32), (means @ whitening).astype(np.float32))

    @classmethod
    def around(cls, directions: Floats) -> "Scope":
        """A scope whose distance is `sqrt(2 - 2 * cosine)`, to the nearest of `directions`."""
        identity = np.eye(directions.shape[1], dtype=np.float32)
        return cls(identity, _unit_length(directions).astype(np.float32))

    def distance(self, embedding: Floats) -> float:
        return math.sqrt(self.squared_distances(embedding).min())

    def squared_distances(self, embedding: Floats) -> Floats:
        norm = max(math.sqrt(embedding @ embedding), 1e-9)
        whitened = embedding if self._is_euclidean else embedding @ self.whitening
        offsets = self.centres - whitened / norm
        return np.einsum("ij,ij->i", offsets, offsets)

    @cached_property
    def _is_euclidean(self) -> bool:
        return np.array_equal(self.whitening, np.eye(len(self.whitening)))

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
        return cls(whitening=rows[:width], centres=rows[width:], threshold=state["threshold"])


def _unit_length(embeddings: Floats) -> Floats:
    return embeddings / np.maximum(np.linalg.norm(embeddings, axis=-1, keepdims=True), 1e-9)

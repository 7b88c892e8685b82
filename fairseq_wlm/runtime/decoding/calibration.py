"""The probability that a request is wholly right: a logistic regression on signs of trouble."""

import math
from collections.abc import Sequence

import numpy as np

from .choosing import Choice
from .domain import Domain

# For a checkpoint with none of its own, and what a small validation split is drawn towards.
DEFAULT = (0.0, 0.6, -0.4, -0.5, -1.0, -0.3)
_PULL = np.array([0.1, 10, 10, 10, 10, 10])
_SUREST = 1e-4


def signs(choice: Choice, domain: Domain) -> list[float]:
    """A constant, the log-odds of the request, and four measures of what does not fit."""
    probability = choice.probability * float(choice.intents.max(initial=0) or 1)
    probability = min(max(probability, _SUREST), 1 - _SUREST)
    differing = sum(each.meaning.differing for each, _ in choice.slots if each.meaning)
    misfits = math.log1p(differing), math.log1p(sum(choice.hypothesis.is_unknown))
    return [1, math.log(probability / (1 - probability)), *misfits, choice.rejected, choice.oddness]


def confidence(choice: Choice, domain: Domain) -> float:
    weighted = zip(domain.calibration or DEFAULT, signs(choice, domain), strict=True)
    return (1 + math.tanh(sum(weight * sign for weight, sign in weighted) / 2)) / 2


def calibrate(rows: Sequence[Sequence[float]], are_right: Sequence[bool]) -> tuple[float, ...]:
    """The weights for these `signs`, by Newton's method on a bound, which cannot diverge."""
    given, weights = np.array(rows), np.array(DEFAULT)
    step = np.linalg.inv(given.T @ given / 4 + np.diag(_PULL))
    for _ in range(200):
        errors = np.array(are_right) - (1 + np.tanh(given @ weights / 2)) / 2
        weights += step @ (given.T @ errors - _PULL * (weights - DEFAULT))
    return tuple(weights.round(4).tolist())

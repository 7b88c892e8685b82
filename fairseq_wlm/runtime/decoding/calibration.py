"""Confidence calibration: a logistic regression for the probability that a request is right."""

import math
from collections.abc import Sequence

import numpy as np

from .choosing import Choice
from .domain import Domain

# The weights of a checkpoint that stores none, and the mean of the Gaussian prior on fitted ones.
DEFAULT = (0.0, 0.6, -0.4, -0.5, -1.0, -0.3)
_PRIOR_PRECISION = np.array([0.1, 10, 10, 10, 10, 10])
_EPSILON = 1e-4  # Keeps the log-odds finite.


def features(choice: Choice, domain: Domain) -> list[float]:
    """The regression's inputs: a bias, the request's log-odds, and four measures of mismatch."""
    probability = choice.probability * float(choice.intents.max(initial=0) or 1)
    probability = min(max(probability, _EPSILON), 1 - _EPSILON)
    differing = sum(each.meaning.differing for each, _ in choice.slots if each.meaning)
    return [
        1,
        math.log(probability / (1 - probability)),
        math.log1p(differing),  # The edit distance from the words to their values.
        math.log1p(sum(choice.hypothesis.is_oov)),
        choice.rejected,
        choice.shape_penalty,
    ]


def confidence(choice: Choice, domain: Domain) -> float:
    """The calibrated probability that the intent and all the slots of `choice` are right."""
    weighted = zip(domain.calibration or DEFAULT, features(choice, domain), strict=True)
    logit = sum(weight * feature for weight, feature in weighted)
    return (1 + math.tanh(logit / 2)) / 2  # The sigmoid, in a form that cannot overflow.


def calibrate(rows: Sequence[Sequence[float]], are_right: Sequence[bool]) -> tuple[float, ...]:
    """The regression's weights, fitted to rows of `features`.

    The method is Newton's with a fixed upper bound on the Hessian, so it cannot diverge.
    """
    given, weights = np.array(rows), np.array(DEFAULT)
    step = np.linalg.inv(given.T @ given / 4 + np.diag(_PRIOR_PRECISION))
    for _ in range(200):
        errors = np.array(are_right) - (1 + np.tanh(given @ weights / 2)) / 2
        weights += step @ (given.T @ errors - _PRIOR_PRECISION * (weights - DEFAULT))
    return tuple(weights.round(4).tolist())

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from fairseq_wlm.runtime.decoding.confidence import features_of
from fairseq_wlm.runtime.decoding.weights import default_weights
from fairseq_wlm.text.request import Filler, Request
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.training.weighing import fit_confidence, fit_readings, lessons_of
from scripted import scripted_labeler

NOW = datetime(2026, 3, 4)
EXAMPLES = ["a [small](size)", "a [large](size)"]


def lessons(meant, hypotheses=("a small", "a large")):
    labeler = scripted_labeler(EXAMPLES, {"size": {"closed": True}})
    gold = (Request("request", [Filler("size", each)]) for each in meant)
    return lessons_of(labeler, [(Transcript(hypotheses), each) for each in gold], NOW)


@pytest.mark.parametrize("firsts", [10, 30])
def test_a_reading_becomes_as_likely_as_it_is_often_right(firsts):
    given, prior = lessons(["small"] * firsts + ["large"] * (40 - firsts)), default_weights()
    weights = fit_readings(given, prior, prior, precision=1e-3, bounds={})
    shares = [
        share for each, share in given[0].choice(weights).readings if "small" in str(each.request)
    ]
    assert sum(shares) == pytest.approx(firsts / 40, abs=0.01)
    assert weights.reading["spelled"] == prior.reading["spelled"]  # No lesson shows it.


def test_the_confidence_is_scikit_learns_logistic_regression():
    given = lessons(["small"] * 9 + ["large"], ["a small"]) + lessons(["small", "large"] * 5)
    defaults = default_weights()
    prior = replace(defaults, confidence=dict.fromkeys(defaults.confidence, 0))
    fitted = fit_confidence(given, defaults, prior, dict.fromkeys(prior.confidence, 2), bounds={})
    rows = [features_of(each.choice(defaults)) for each in given]
    table = np.array([[row[name] for name in prior.confidence] for row in rows], float)
    are_right = [each.gold.slots[0].value == "small" for each in given]
    oracle = LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-8).fit(table, are_right)
    assert [*fitted.confidence.values()] == pytest.approx(oracle.coef_[0], abs=0.005)

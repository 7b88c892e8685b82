import json
import math

import numpy as np
import pytest
from scipy.spatial.distance import cosine, mahalanobis
from scipy.stats import norm

from fairseq_wlm.metrics.requests import score_requests
from fairseq_wlm.runtime.decoding.scope import Scope
from fairseq_wlm.text.hesitations import without_sound_tags
from fairseq_wlm.text.request import Request
from fairseq_wlm.training.scoping import (
    SHARE_OF_STAND_INS,
    SHARE_OUT_OF_SCOPE,
    smoothed_threshold,
    threshold_between,
    threshold_within,
)


def test_the_distance_is_mahalanobis_to_the_nearest_intent():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(90, 6)) * [1, 2, 3, 1, 1, 9] + np.repeat(np.eye(6)[:3] * 9, 30, 0)
    stored = json.dumps(Scope.learn(points, np.repeat(list("abc"), 30)).state())
    scope = Scope.from_state(json.loads(stored))
    groups = (points / np.linalg.norm(points, axis=1, keepdims=True)).reshape(3, 30, 6)
    covariance = np.mean([np.cov(group.T, bias=True) for group in groups], axis=0)
    inverse = np.linalg.inv(covariance + 0.1 * covariance.trace() / 6 * np.eye(6))
    for point in rng.normal(size=(20, 6)):
        unit = point / np.linalg.norm(point)
        expected = min(mahalanobis(unit, group.mean(axis=0), inverse) for group in groups)
        assert scope.distance(point) == pytest.approx(expected, rel=1e-4)


def test_one_example_of_each_intent_gives_finite_distances():
    scope = Scope.learn(np.eye(4)[:2], ["a", "b"])
    assert scope.distance(np.eye(4)[0]) < 1 < scope.distance(np.eye(4)[3]) < math.inf


def test_a_threshold_loses_at_most_one_right_answer_in_fifty():
    assert threshold_within(range(1, 1001)) == 981
    assert threshold_within([1, 5, 2]) == 5
    assert threshold_within([]) == math.inf


@pytest.mark.parametrize("seed", range(5))
def test_no_other_threshold_has_fewer_errors(seed):
    rng = np.random.default_rng(seed)
    right, strangers = rng.normal(size=200), rng.normal(3, size=30)

    def errors(threshold):
        lost, missed = (right > threshold).mean(), (strangers <= threshold).sum() / 40
        return (1 - SHARE_OUT_OF_SCOPE) * lost + SHARE_OUT_OF_SCOPE * missed

    chosen = threshold_between(right.tolist(), strangers.tolist(), 40)
    assert errors(chosen) == pytest.approx(min(map(errors, [*right, *strangers])))


def test_a_scope_around_directions_measures_the_cosine_to_the_nearest():
    directions, points = np.random.default_rng(0).normal(size=(2, 5, 8))
    scope = Scope.from_state(json.loads(json.dumps(Scope.around(directions).state())))
    for point in points:
        expected = min(cosine(point, each) for each in directions)
        assert scope.distance(point) ** 2 / 2 == pytest.approx(expected, rel=1e-4)


def test_a_smoothed_threshold_is_where_the_two_kinds_of_error_balance():
    quantiles = np.linspace(0, 1, 2001)[1:-1]
    right, strangers = (norm.ppf(quantiles, mean, 0.15).tolist() for mean in (0.7, 1.2))
    odds = (1 - SHARE_OF_STAND_INS) / SHARE_OF_STAND_INS
    bayes = (0.7 + 1.2) / 2 + 0.15**2 * math.log(odds) / (1.2 - 0.7)
    assert smoothed_threshold(right, [strangers, []]) == pytest.approx(bayes, abs=0.015)


def test_a_smoothed_threshold_lies_in_the_gap_between_a_few_distances():
    assert smoothed_threshold([0.3, 0.4], [[1.3, 1.4]]) == pytest.approx(0.85, abs=0.05)
    assert smoothed_threshold([], [[1.3]]) == math.inf


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("[BLANK_AUDIO]", ""),
        ("(wind blowing) *laughs* <noise> ♪♪ （音楽）", ""),
        ("[Music] play jazz [Music]", "play jazz"),
        ("(555)", "(555)"),
        ("two * three", "two * three"),
    ],
)
def test_a_recognisers_tags_are_not_speech(text, speech):
    assert without_sound_tags(text).strip() == speech


def test_a_rejection_is_right_only_out_of_scope():
    gold = [Request(name, None) for name in ("a", "a", "a", "b", "oos", "oos", "Out of scope")]
    answers = [("a", False), ("a", True), ("oos", False), ("a", False)]
    answers += [("a", True), ("a", False), ("nlu_fallback", False)]
    scores = score_requests(gold, [Request(name, None, rejected) for name, rejected in answers])
    assert scores["request_accuracy"] == pytest.approx(300 / 7)
    assert (scores["in_scope_accuracy"], scores["rejected_in_scope"]) == (25, 50)
    assert scores["out_of_scope_recall"] == pytest.approx(200 / 3)
    assert "in_scope_accuracy" not in score_requests(gold[:4], gold[:4])

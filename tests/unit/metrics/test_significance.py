import pytest
from scipy.stats import ttest_ind

from fairseq_wlm.metrics.significance import compare, difference


def test_the_best_must_beat_every_other_system():
    scores = {"low": [1, 2, 3], "high": [8, 9, 10.5]}
    summaries = compare(scores)
    assert summaries["high"]["p"] == pytest.approx(ttest_ind(*scores.values(), equal_var=False)[1])
    assert [each["is_best"] for each in summaries.values()] == [False, True]
    assert summaries["low"]["deviation"] == 1
    assert not compare(scores | {"near": [7, 9, 10]})["high"]["is_best"]


@pytest.mark.parametrize("seeds", [1, 5])
def test_nothing_is_significant_without_variance(seeds):
    assert not compare({"a": [1] * seeds, "b": [9] * seeds})["b"]["is_best"]


def test_a_single_seed_is_compared_with_no_test():
    assert compare({"one": [1], "three": [8, 9, 10]})["three"]["p"] is None
    assert difference([1], [8, 9, 10]) == {"mean": -8, "margin": None}


def test_a_differences_interval_is_scipys():
    scores = [8, 9, 10.5, 7], [1, 6, 3]
    found = difference(*scores)
    interval = found["mean"] - found["margin"], found["mean"] + found["margin"]
    assert interval == pytest.approx(ttest_ind(*scores, equal_var=False).confidence_interval())


@pytest.mark.parametrize("seeds", [1, 5])
def test_a_difference_has_no_interval_without_variance(seeds):
    assert difference([1] * seeds, [9] * seeds) == {"mean": -8, "margin": None}

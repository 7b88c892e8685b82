import numpy as np
import pytest
from scipy.stats import binomtest

from fairseq_wlm.metrics.intervals import interval_of_f1, interval_of_share


@pytest.mark.parametrize(("right", "total"), [(3, 3), (0, 5), (17, 44), (990, 1000)])
def test_a_share_has_wilsons_interval(right, total):
    ends = binomtest(right, total).proportion_ci(method="wilson")
    assert interval_of_share(right, total) == pytest.approx([100 * e for e in ends], abs=1e-4)


def test_nothing_has_no_interval():
    assert interval_of_share(0, 0) is interval_of_f1(0, 0, 0) is None


def test_an_interval_of_f1_holds_the_true_score_19_times_in_20():
    draws = np.random.default_rng(0).multinomial(60, [0.6, 0.25, 0.15], size=2000)
    ends = [interval_of_f1(right, right + lost, right + extra) for right, lost, extra in draws]
    assert np.mean([low <= 75 <= high for low, high in ends]) == pytest.approx(0.95, abs=0.02)

"""Compare systems' scores across seeds: which is the best, and by how much two differ."""

import statistics
from collections.abc import Mapping, Sequence
from typing import TypedDict

from scipy.stats import t as students_t
from scipy.stats import ttest_ind_from_stats

TEST = "Welch's two-sided t-test"
LEVEL = 0.05


class Summary(TypedDict):
    """One system's scores over its seeds."""

    scores: list[float]
    mean: float
    deviation: float | None  # Sample standard deviation.
    p: float | None  # For the highest mean: the largest p against any other system.
    is_best: bool  # Whether that p is under LEVEL.


class Difference(TypedDict):
    mean: float
    margin: float | None  # Half of Welch's interval, at a confidence of 1 - LEVEL.


def difference(scores: Sequence[float], others: Sequence[float]) -> Difference:
    """The difference of two systems' mean scores, with its confidence interval."""
    mean = statistics.mean(scores) - statistics.mean(others)
    if min(len(scores), len(others)) < 2:
        return Difference(mean=mean, margin=None)
    parts = [(statistics.variance(each) / len(each), len(each)) for each in (scores, others)]
    if not (variance := sum(part for part, _ in parts)):
        return Difference(mean=mean, margin=None)
    freedom = variance**2 / sum(part**2 / (seeds - 1) for part, seeds in parts)
    margin = students_t.ppf(1 - LEVEL / 2, freedom) * variance**0.5
    return Difference(mean=mean, margin=float(margin))


def compare(scores: Mapping[str, Sequence[float]]) -> dict[str, Summary]:
    """A summary of each system, with a test of whether the highest beats all the others."""
    summaries = {
        name: Summary(
            scores=list(values),
            mean=statistics.mean(values),
            deviation=statistics.stdev(values) if len(values) > 1 else None,
            p=None,
            is_best=False,
        )
        for name, values in scores.items()
    }
    best, *others = sorted(summaries.values(), key=lambda summary: -summary["mean"])
    # The t-test is undefined for a single seed, or if neither system's scores vary.
    pairs = [(best["deviation"], other["deviation"]) for other in others]
    if pairs and all(any(pair) and None not in pair for pair in pairs):
        best["p"] = p = max(_welch(best, other) for other in others)
        best["is_best"] = p < LEVEL
    return summaries


def _welch(*pair: Summary) -> float:
    stats = (x for each in pair for x in (each["mean"], each["deviation"], len(each["scores"])))
    return float(ttest_ind_from_stats(*stats, equal_var=False).pvalue)

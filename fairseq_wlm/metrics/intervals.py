"""How far a score from a few utterances can be trusted: 95% intervals, in percent."""

import math

_Z = 1.959964  # The normal distribution's 97.5th percentile.

Interval = list[float] | None  # Its two ends, or None for no trials.


def interval_of_share(right: float, total: int) -> Interval:
    """Wilson's score interval, which unlike the usual one has a width at 0 and at 100."""
    if not total:
        return None
    centre = (right + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(max(right * (total - right), 0) / total + _Z**2 / 4) / (total + _Z**2)
    return [100 * max(centre - margin, 0), 100 * min(centre + margin, 1)]


def interval_of_f1(right: int, wanted: int, found: int) -> Interval:
    """F1 is `2j / (1 + j)`, where `j` is the share that is right of all that is wanted or found."""
    ends = interval_of_share(right, wanted + found - right)
    return ends and [200 * each / (100 + each) for each in ends]

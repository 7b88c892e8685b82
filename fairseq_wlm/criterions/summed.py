"""The base of our criterions, which log counts and derive each metric from their sums."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fairseq.criterions import FairseqCriterion
from fairseq.logging import metrics

from fairseq_wlm.runtime.heads import Sums

Metric = Callable[[Sums], float | None]


class SummedCriterion(FairseqCriterion):
    """fairseq reduces a batch at a time, so a logged ratio would be a mean of the batches' ratios.

    Every worker must log the same keys in the same order, zeros included.
    """

    @classmethod
    def derived_metrics(cls) -> Mapping[str, Metric]:
        """By name, in the order to show them. Each gives None while it has nothing to count."""
        raise NotImplementedError

    @classmethod
    def reduce_metrics(cls, logging_outputs: Sequence[Mapping[str, Any]]) -> None:
        sums = {key: float(sum(log[key] for log in logging_outputs)) for key in logging_outputs[0]}
        size = sums["sample_size"]
        metrics.log_scalar("loss", sums["loss"] / (size or 1) / math.log(2), size, round=3)
        for key, value in sums.items():
            metrics.log_scalar_sum(f"_{key}", value)
        for place, (name, metric) in enumerate(cls.derived_metrics().items()):
            if metric(sums) is not None:
                metrics.log_derived(name, _from_meters(metric), priority=20 + place)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


def _from_meters(metric: Metric) -> Callable[[Any], float | None]:
    def derive(meters: Any) -> float | None:
        value = metric({key[1:]: meter.sum for key, meter in meters.items() if key[0] == "_"})
        return None if value is None else round(value, 3)

    return derive

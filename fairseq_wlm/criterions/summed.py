"""The base of our criterions, which log counts and derive each metric from their sums."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from fairseq.criterions import FairseqCriterion
from fairseq.logging import metrics

from fairseq_wlm.runtime.heads import Sums


class SummedCriterion(FairseqCriterion):
    """fairseq reduces a batch at a time, so a logged ratio would be a mean of the batches' ratios.

    Every worker must log the same keys in the same order, zeros included.
    """

    @staticmethod
    def derived_metrics(sums: Sums) -> Mapping[str, float | None]:
        """The metrics to log, from the summed counts. One with no counts is None, or absent."""
        raise NotImplementedError

    @classmethod
    def reduce_metrics(cls, logging_outputs: Sequence[Mapping[str, Any]]) -> None:
        sums = {key: float(sum(log[key] for log in logging_outputs)) for key in logging_outputs[0]}
        size = sums["sample_size"]
        metrics.log_scalar("loss", sums["loss"] / (size or 1) / math.log(2), size, round=3)
        for key, value in sums.items():
            metrics.log_scalar_sum(f"_{key}", value)
        for place, (name, derived) in enumerate(cls.derived_metrics(sums).items()):
            if derived is not None:
                metrics.log_derived(name, partial(cls._from_meters, name), priority=20 + place)

    @classmethod
    def _from_meters(cls, name: str, meters: Any) -> float | None:
        sums = {key[1:]: meter.sum for key, meter in meters.items() if key[0] == "_"}
        value = cls.derived_metrics(sums).get(name)
        return None if value is None else round(value, 3)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True

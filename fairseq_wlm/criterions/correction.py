"""The loss of either corrector: for the pieces that it writes, and for finding the errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from fairseq_wlm.criterions.summed import SummedCriterion
from fairseq_wlm.errors import WlmError
from fairseq_wlm.metrics.correction import best_by_f1, best_by_wer
from fairseq_wlm.runtime.heads import Sums
from fairseq_wlm.training.options import option


@dataclass
class CorrectionCriterionConfig(FairseqDataclass):
    correction_weight: float = option(
        0.8, "weight of the pieces in the loss; detection has the rest"
    )


@register_criterion("correction", dataclass=CorrectionCriterionConfig)
class CorrectionCriterion(SummedCriterion):
    def __init__(self, task: Any, correction_weight: float) -> None:
        super().__init__(task)
        if not 0 <= correction_weight <= 1:
            raise WlmError(
                f"correction_weight is {correction_weight}. Give a fraction from 0 to 1."
            )
        self.correction_weight = correction_weight

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        (loss, _, _), detection = model(**sample["net_input"])
        if detection is not None:
            loss = self.correction_weight * loss + (1 - self.correction_weight) * detection
        size = sample["ntokens"]
        log = {"loss": loss.detach(), "sample_size": size, "ntokens": size}
        return loss, size, log | {"nsentences": sample["nsentences"]}

    @staticmethod
    def derived_metrics(sums: Sums) -> Mapping[str, float]:
        """The corrector's metrics, from the counts that the task adds in validation."""
        names = "wer", "wer_threshold", "correction_f1", "correction_f1_threshold"
        values = (*best_by_wer(sums), *best_by_f1(sums)) if "words" in sums else ()
        return dict(zip(names, values, strict=False))

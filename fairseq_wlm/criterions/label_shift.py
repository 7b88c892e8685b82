"""Cross-entropy on the labelled positions of warped text."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from fairseq_wlm.criterions.summed import Metric, SummedCriterion, Sums
from fairseq_wlm.kernels.token_loss import loss_of_logits
from fairseq_wlm.metrics.language_model import COUNTS, TokenCounts, count_key
from fairseq_wlm.text.warp import OPERATIONS, Operation, shift_labels


@register_criterion("label_shift", dataclass=FairseqDataclass)
class LabelShiftCriterion(SummedCriterion):
    """The target is the original token: one place earlier after a DROP, `<insert>` for INSERT."""

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        operations = sample["operations"]
        insert = self.task.vocabulary.insert
        targets = shift_labels(sample["original"], operations, sample["origins"], insert)
        output, _ = model(**sample["net_input"], targets=targets)
        # fairseq's RoBERTa ignores the targets, and gives logits.
        loss, nats, correct = loss_of_logits(output, targets) if torch.is_tensor(output) else output

        per_label = torch.stack([torch.ones_like(nats), correct, nats], dim=1)
        counts = nats.new_zeros(len(Operation), len(COUNTS)).index_add_(0, operations, per_label)
        log = {
            "loss": loss.detach(),
            "sample_size": len(targets),
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
        }
        for operation in OPERATIONS:
            keys = (count_key(operation, count) for count in COUNTS)
            log.update(zip(keys, counts[operation.value], strict=True))
        return loss, len(targets), log

    @classmethod
    def derived_metrics(cls) -> Mapping[str, Metric]:
        groups: dict[str, Sequence[Operation]] = {"": OPERATIONS}
        groups |= {f"{operation.name.lower()}_": [operation] for operation in OPERATIONS}
        return {
            f"{prefix}{name}": partial(_metric, attribute, operations)
            for prefix, operations in groups.items()
            for name, attribute in (("ppl", "perplexity"), ("accuracy", "accuracy"))
        }


def _metric(attribute: str, operations: Sequence[Operation], sums: Sums) -> float | None:
    return getattr(TokenCounts.read(sums, operations), attribute)

"""Cross-entropy on the labelled positions of warped text."""

from collections.abc import Mapping
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from fairseq_wlm.criterions.summed import SummedCriterion
from fairseq_wlm.metrics.language_model import COUNTS, TokenCounts, count_key
from fairseq_wlm.runtime.heads import Sums
from fairseq_wlm.text.warp import OPERATIONS, Operation, shift_labels
from fairseq_wlm.training.kernels.token_loss import loss_of_logits


@register_criterion("label_shift", dataclass=FairseqDataclass)
class LabelShiftCriterion(SummedCriterion):
    """The target is the original token: one place earlier after a DROP, `<insert>` for INSERT."""

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        operations = sample["operations"]
        inputs, size = self._inputs(sample), len(operations)
        targets = inputs["targets"]
        if "coarse" in sample:
            inputs["coarse"] = self._inputs(sample["coarse"])
        output, extra = model(**inputs)
        # fairseq's RoBERTa ignores the targets, and gives logits.
        loss, nats, correct = loss_of_logits(output, targets) if torch.is_tensor(output) else output

        per_label = torch.stack([torch.ones_like(nats), correct, nats], dim=1)
        counts = nats.new_zeros(len(Operation), len(COUNTS)).index_add_(0, operations, per_label)
        log: dict[str, Any] = {}
        if "coarse" in extra:
            coarse_loss, coarse_nats, _ = extra["coarse"]
            loss, size = loss + coarse_loss, size + len(coarse_nats)
            log = {"coarse_nats": coarse_loss.detach(), "coarse_labels": len(coarse_nats)}
        log |= {
            "loss": loss.detach(),
            "sample_size": size,
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
        }
        for operation in OPERATIONS:
            keys = (count_key(operation, count) for count in COUNTS)
            log.update(zip(keys, counts[operation.value], strict=True))
        return loss, size, log

    def _inputs(self, grain: Mapping[str, Any]) -> dict[str, Any]:
        record = grain["original"], grain["operations"], grain["origins"]
        return {**grain["net_input"], "targets": shift_labels(*record, self.task.vocabulary.insert)}

    @staticmethod
    def derived_metrics(sums: Sums) -> Mapping[str, float | None]:
        groups = {"": OPERATIONS} | {f"{each.name.lower()}_": (each,) for each in OPERATIONS}
        found: dict[str, float | None] = {}
        for prefix, operations in groups.items():
            counts = TokenCounts.read(sums, operations)
            found |= {f"{prefix}ppl": counts.perplexity, f"{prefix}accuracy": counts.accuracy}
        coarse = TokenCounts(sums.get("coarse_labels", 0), 0, sums.get("coarse_nats", 0))
        return found | {"coarse_ppl": coarse.perplexity}

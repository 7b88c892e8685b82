"""Cross-entropy on the labelled positions of warped text."""

from collections.abc import Mapping
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from fairseq_wlm.criterions.model_calls import call_model
from fairseq_wlm.criterions.summed import SummedCriterion
from fairseq_wlm.criterions.token_losses import add_token_losses, perplexities
from fairseq_wlm.metrics.language_model import COUNTS, TokenCounts, count_key
from fairseq_wlm.runtime.heads import Sums
from fairseq_wlm.text.warp import OPERATION_CODES, shift_labels
from fairseq_wlm.training.kernels.token_loss import loss_of_logits
from fairseq_wlm.warping.operations import all_operations


@register_criterion("label_shift", dataclass=FairseqDataclass)
class LabelShiftCriterion(SummedCriterion):
    """The target is the original token: one place earlier after a DROP, `<insert>` for INSERT."""

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        operations = sample["operations"]
        insert = self.task.target_dictionary.index("<insert>")
        targets = shift_labels(sample["original"], operations, sample["origins"], insert)
        inputs = {**sample["net_input"], "targets": targets}
        if "masked_tokens" not in inputs:  # A plain WarpDataset leaves it to the criterion.
            inputs["masked_tokens"] = sample["target"] != self.padding_idx
        output, extra = call_model(model, inputs)
        # Our models fuse the output layer with the loss. Any other gives logits.
        loss, nats, correct = loss_of_logits(output, targets) if torch.is_tensor(output) else output

        log = {
            "loss": loss.detach(),
            "sample_size": len(targets),
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
        }
        per_label = torch.stack([torch.ones_like(nats), correct, nats], dim=1)
        counts = nats.new_zeros(OPERATION_CODES, len(COUNTS)).index_add_(0, operations, per_label)
        for operation in all_operations():
            keys = (count_key(operation, count) for count in COUNTS)
            log.update(zip(keys, counts[operation.value], strict=True))
        return add_token_losses(loss, log, extra)

    @staticmethod
    def derived_metrics(sums: Sums) -> Mapping[str, float | None]:
        known = all_operations()
        groups = {"": known} | {f"{each.name.lower()}_": [each] for each in known}
        found: dict[str, float | None] = {}
        for prefix, operations in groups.items():
            counts = TokenCounts.read(sums, operations)
            found |= {f"{prefix}ppl": counts.perplexity, f"{prefix}accuracy": counts.accuracy}
        return found | perplexities(sums)

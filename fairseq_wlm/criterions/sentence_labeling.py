"""The loss of a fine-tuned model: the sum over its heads, and over AMBERT's streams."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from fairseq_wlm.criterions.summed import SummedCriterion
from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.heads import TagHead, count_labels, label_metrics
from fairseq_wlm.training.options import option


@dataclass
class SentenceLabelingCriterionConfig(FairseqDataclass):
    slot_weight: float = option(0.15, "weight of one word's tag in the loss; the intent's is 1")
    agreement_weight: float = option(1.0, "pull the answers of AMBERT's two streams together")


@register_criterion("sentence_labeling", dataclass=SentenceLabelingCriterionConfig)
class SentenceLabelingCriterion(SummedCriterion):
    """A sum over utterances, so that the gradient does not depend on how a batch is divided."""

    def __init__(
        self,
        task: Any,
        slot_weight: float,
        agreement_weight: float = 1,
    ) -> None:
        super().__init__(task)
        if slot_weight <= 0:
            raise WlmError(f"slot_weight is {slot_weight}. Give a number above 0.")
        if agreement_weight < 0:
            raise WlmError(f"agreement_weight is {agreement_weight}. Give 0 or more.")
        self.slot_weight = slot_weight
        self.agreement_weight = agreement_weight

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        (intents, tags), *streams = outputs = model(**sample["net_input"], every_stream=True)
        losses = [
            (self.slot_weight if isinstance(head, TagHead) else 1)
            * head.loss(logits[head.per_word], sample)
            for logits in outputs
            for head in model.heads
            if logits[head.per_word] is not None
        ]
        for head in model.heads if streams else ():
            fine, coarse = (logits[head.per_word] for logits in streams)
            if coarse is not None:
                distance = _distance(head.beliefs(fine, sample), head.beliefs(coarse, sample))
                losses.append(self.agreement_weight * distance)
        loss = sum(losses[1:], losses[0])

        size = sample["nsentences"]
        log = {"loss": loss.detach(), "sample_size": size, "nsentences": size}
        log["ntokens"] = sample["ntokens"]
        if not model.training:
            predicted = model.label(sample["gold"], intents, tags)
            log |= count_labels(model.heads, sample["gold"], predicted)
        return loss, size, log

    derived_metrics = staticmethod(label_metrics)


def _distance(fine: Tensor, coarse: Tensor) -> Tensor:
    return ((fine - coarse).square().sum(dim=1) + 1e-12).sqrt().sum()

"""The loss of a fine-tuned model: the sum over its heads, in each stream that it has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor
from torch.nn import functional

from fairseq_wlm.criterions.summed import SummedCriterion
from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.heads import TagHead, count_labels, label_metrics
from fairseq_wlm.runtime.heads.base import cross_entropy
from fairseq_wlm.text.stances import Stance
from fairseq_wlm.text.utterance import UNSEEN
from fairseq_wlm.training.anchoring import drift
from fairseq_wlm.training.options import option

if TYPE_CHECKING:
    from fairseq_wlm.models.labeling import Outputs

_MORE_FOR_NEXT = 4


@dataclass
class SentenceLabelingCriterionConfig(FairseqDataclass):
    slot_weight: float = option(0.15, "weight of one word's tag in the loss; the intent's is 1")
    stance_weight: float = option(1.0, "weight of one word's stance, with the simulated speaker")
    agreement_weight: float = option(1.0, "pull together the answers of a model's several streams")
    anchor_weight: float = option(12.0, "weight of a background sentence's drift from its start")


@register_criterion("sentence_labeling", dataclass=SentenceLabelingCriterionConfig)
class SentenceLabelingCriterion(SummedCriterion):
    """A sum over utterances, so that the gradient does not depend on how a batch is divided."""

    def __init__(
        self,
        task: Any,
        slot_weight: float,
        agreement_weight: float = 1,
        anchor_weight: float = 12,
        stance_weight: float = 1,
    ) -> None:
        super().__init__(task)
        if slot_weight <= 0:
            raise WlmError(f"slot_weight is {slot_weight}. Give a number above 0.")
        if agreement_weight < 0:
            raise WlmError(f"agreement_weight is {agreement_weight}. Give 0 or more.")
        if anchor_weight < 0:
            raise WlmError(f"anchor_weight is {anchor_weight}. Give 0 or more.")
        if stance_weight <= 0:
            raise WlmError(f"stance_weight is {stance_weight}. Give a number above 0.")
        self.slot_weight = slot_weight
        self.stance_weight = stance_weight
        self.anchor_weight = anchor_weight
        self.agreement_weight = agreement_weight

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        losses: list[Tensor] = []
        if self.needs_outputs(model, sample):
            streams, outputs = model(**sample["net_input"], every_stream=True, with_outputs=True)
            losses += self.more_losses(model, outputs, sample)
        else:
            streams = model(**sample["net_input"], every_stream=True)
        losses += [
            (self.slot_weight if isinstance(head, TagHead) else 1)
            * head.loss(logits[head.per_word], sample)
            for logits in streams
            for head in model.heads
            if logits[head.per_word] is not None
        ]
        losses += [self.agreement_weight * each for each in model.agreement_losses(streams, sample)]
        loss = sum(losses[1:], losses[0])

        size = sample["nsentences"]
        log = {"loss": loss.detach(), "sample_size": size, "nsentences": size}
        log["ntokens"] = sample["ntokens"]
        if not model.training:
            predicted = model.label(sample["gold"], *streams[0])
            log |= count_labels(model.heads, sample["gold"], predicted)
        return loss, size, log

    def needs_outputs(self, model: Any, sample: Mapping[str, Any]) -> bool:
        """Whether `more_losses` is to be called."""
        return "anchors" in sample or "stances" in sample

    def more_losses(
        self, model: Any, outputs: "Outputs", sample: Mapping[str, Any]
    ) -> list[Tensor]:
        """The losses on the sentence embeddings and the stances."""
        losses = []
        if "anchors" in sample:
            losses.append(self._drift(model, outputs.embeddings, sample))
        if "stances" in sample:
            assert outputs.stances is not None
            losses.append(self.stance_weight * _stance_loss(outputs.stances, sample["stances"]))
        return losses

    def _drift(self, model: Any, pooled: Tensor, sample: Mapping[str, Any]) -> Tensor:
        """The loss that keeps background sentences apart from the examples."""
        loss = self.anchor_weight * drift(pooled[sample["background_rows"]], sample["anchors"])
        if len(model.labels.intents) != 1:
            return loss
        # A lone intent has no cross-entropy to draw its terse and misheard examples towards it.
        direction = functional.normalize(model.intent_head.output.weight.detach(), dim=1)
        return loss + drift(pooled, direction * (sample["intents"] == 0)[:, None])

    derived_metrics = staticmethod(label_metrics)


def _stance_loss(logits: Tensor, stances: Tensor) -> Tensor:
    """A second request shows in one word, and a negation in all, so that word counts for more."""
    only_next = stances.masked_fill(stances != Stance.NEXT, UNSEEN)
    return cross_entropy(logits, stances) + _MORE_FOR_NEXT * cross_entropy(logits, only_next)

"""The joint loss for intents and slots."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor
from torch.nn import functional

from fairseq_wlm.criterions.summed import Metric, SummedCriterion, Sums
from fairseq_wlm.errors import WlmError
from fairseq_wlm.metrics.labeling import LabelingCounts
from fairseq_wlm.text.utterance import UNSEEN
from fairseq_wlm.text.warp import NO_ORIGIN


@dataclass
class SentenceLabelingCriterionConfig(FairseqDataclass):
    slot_weight: float = field(
        default=0.15, metadata={"help": "weight of one word's tag in the loss; the intent's is 1"}
    )
    consistency_weight: float = field(
        default=0.0, metadata={"help": "pull a noisy copy's answers towards its original's"}
    )


@register_criterion("sentence_labeling", dataclass=SentenceLabelingCriterionConfig)
class SentenceLabelingCriterion(SummedCriterion):
    """A sum over utterances, so that the gradient does not depend on how a batch is divided."""

    def __init__(self, task: Any, slot_weight: float, consistency_weight: float = 0) -> None:
        super().__init__(task)
        if slot_weight <= 0:
            raise WlmError(f"slot_weight is {slot_weight}. Give a number above 0.")
        if consistency_weight < 0 or (consistency_weight and not task.cfg.noise):
            raise WlmError(
                f"consistency_weight is {consistency_weight}. Give 0, or more with task.noise."
            )
        self.slot_weight = slot_weight
        self.consistency_weight = consistency_weight

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        intents, tags = model(**sample["net_input"])
        is_word = sample["net_input"]["word_positions"] > 0
        losses = []
        if intents is not None:
            losses.append(_cross_entropy(intents, sample["intents"]))
        if tags is not None and model.crf is not None:
            losses.append(self.slot_weight * model.crf.loss(tags, sample["tags"], is_word))
        elif tags is not None:
            losses.append(self.slot_weight * _cross_entropy(tags, sample["tags"]))
        if self.consistency_weight:
            losses += self._inconsistencies(intents, tags, sample["origins"])
        loss = sum(losses[1:], losses[0])

        size = sample["nsentences"]
        log = {"loss": loss.detach(), "sample_size": size, "nsentences": size}
        log["ntokens"] = sample["ntokens"]
        if not model.training:
            counts = LabelingCounts()
            words = [gold.words for gold in sample["gold"]]
            predictions = model.label(words, intents, tags)
            for gold, predicted in zip(sample["gold"], predictions, strict=True):
                counts.add(gold, predicted)
            log.update(vars(counts))
        return loss, size, log

    def _inconsistencies(
        self, intents: Tensor | None, tags: Tensor | None, origins: Tensor
    ) -> list[Tensor]:
        """The batch's second half holds noisy copies of its first."""
        losses = []
        if intents is not None:
            losses.append(_divergence(*intents.chunk(2)).sum())
        if tags is not None:
            clean, noisy = tags.chunk(2)
            places = origins.clamp(min=0)[..., None].expand(-1, -1, tags.shape[2])
            by_word = _divergence(clean.gather(1, places), noisy[:, : origins.shape[1]])
            losses.append(self.slot_weight * (by_word * (origins != NO_ORIGIN)).sum())
        return [self.consistency_weight * loss for loss in losses]

    @classmethod
    def derived_metrics(cls) -> Mapping[str, Metric]:
        names = ("intent_accuracy", "slot_f1", "joint_accuracy")
        return {name: partial(_score, name) for name in names}


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        logits.flatten(0, -2).float(), targets.flatten(), ignore_index=UNSEEN, reduction="sum"
    )


def _divergence(clean: Tensor, noisy: Tensor) -> Tensor:
    """Kullback-Leibler, both ways."""
    clean, noisy = clean.float().log_softmax(dim=-1), noisy.float().log_softmax(dim=-1)
    return ((clean.exp() - noisy.exp()) * (clean - noisy)).sum(dim=-1) / 2


def _score(name: str, sums: Sums) -> float | None:
    counts = LabelingCounts(*(int(sums.get(count.name, 0)) for count in fields(LabelingCounts)))
    return counts.scores()[name]  # type: ignore[literal-required]

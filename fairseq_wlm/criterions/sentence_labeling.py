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


@dataclass
class SentenceLabelingCriterionConfig(FairseqDataclass):
    slot_weight: float = field(
        default=0.15, metadata={"help": "weight of one word's tag in the loss; the intent's is 1"}
    )


@register_criterion("sentence_labeling", dataclass=SentenceLabelingCriterionConfig)
class SentenceLabelingCriterion(SummedCriterion):
    """A sum over utterances, so that the gradient does not depend on how a batch is divided."""

    def __init__(self, task: Any, slot_weight: float) -> None:
        super().__init__(task)
        if slot_weight <= 0:
            raise WlmError(f"slot_weight is {slot_weight}. Give a number above 0.")
        self.slot_weight = slot_weight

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

    @classmethod
    def derived_metrics(cls) -> Mapping[str, Metric]:
        names = ("intent_accuracy", "slot_f1", "joint_accuracy")
        return {name: partial(_score, name) for name in names}


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        logits.flatten(0, -2).float(), targets.flatten(), ignore_index=UNSEEN, reduction="sum"
    )


def _score(name: str, sums: Sums) -> float | None:
    counts = LabelingCounts(*(int(sums.get(count.name, 0)) for count in fields(LabelingCounts)))
    return counts.scores()[name]  # type: ignore[literal-required]

"""The joint loss for intents and slots."""

from collections.abc import Iterator, Mapping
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
from fairseq_wlm.metrics.sentences import count_sentences, score_counts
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
    agreement_weight: float = field(
        default=1.0, metadata={"help": "pull the answers of AMBERT's two streams together"}
    )


@register_criterion("sentence_labeling", dataclass=SentenceLabelingCriterionConfig)
class SentenceLabelingCriterion(SummedCriterion):
    """A sum over utterances, so that the gradient does not depend on how a batch is divided."""

    def __init__(
        self,
        task: Any,
        slot_weight: float,
        consistency_weight: float = 0,
        agreement_weight: float = 1,
    ) -> None:
        super().__init__(task)
        if slot_weight <= 0:
            raise WlmError(f"slot_weight is {slot_weight}. Give a number above 0.")
        if consistency_weight < 0 or (consistency_weight and not task.cfg.noise):
            raise WlmError(
                f"consistency_weight is {consistency_weight}. Give 0, or more with task.noise."
            )
        if agreement_weight < 0:
            raise WlmError(f"agreement_weight is {agreement_weight}. Give 0 or more.")
        self.slot_weight = slot_weight
        self.agreement_weight = agreement_weight
        self.consistency_weight = consistency_weight

    def forward(
        self, model: Any, sample: Mapping[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        if hasattr(model, "coarse"):
            joint, *streams = model(**sample["net_input"], every_stream=True)
        else:
            joint, streams = model(**sample["net_input"]), []
        intents, tags = joint
        losses = [loss for each in (joint, *streams) for loss in self._losses(model, sample, *each)]
        if streams and intents is not None:
            losses.append(self.agreement_weight * _disagreement(*(each[0] for each in streams)))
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
            if model.labels.metric:
                log.update(count_sentences(sample["gold"], predictions, model.labels.intents))
            if model.labels.regresses:
                log["utterances"] = 0  # A score is never just right or wrong.
        return loss, size, log

    def _losses(
        self, model: Any, sample: Mapping[str, Any], intents: Tensor | None, tags: Tensor | None
    ) -> Iterator[Tensor]:
        if intents is not None and model.labels.regresses:
            yield (intents[:, 0].float() - sample["scores"].float()).square().sum()
        elif intents is not None:
            yield _cross_entropy(intents, sample["intents"])
        if tags is not None and model.crf is not None:
            is_word = sample["net_input"]["word_positions"] > 0
            yield self.slot_weight * model.crf.loss(tags, sample["tags"], is_word)
        elif tags is not None:
            yield self.slot_weight * _cross_entropy(tags, sample["tags"])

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
        of_sentences = ("accuracy", "f1", "matthews", "pearson")
        return {name: partial(_score, name) for name in names} | {
            name: partial(_sentence_score, name) for name in of_sentences
        }


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        logits.flatten(0, -2).float(), targets.flatten(), ignore_index=UNSEEN, reduction="sum"
    )


def _disagreement(fine: Tensor, coarse: Tensor) -> Tensor:
    """The distance between the streams' probabilities, or between their scores."""
    if fine.shape[1] > 1:
        fine, coarse = fine.float().softmax(dim=1), coarse.float().softmax(dim=1)
    return ((fine - coarse).float().square().sum(dim=1) + 1e-12).sqrt().sum()


def _sentence_score(name: str, sums: Sums) -> float | None:
    return score_counts(sums).get(name)


def _divergence(clean: Tensor, noisy: Tensor) -> Tensor:
    """Kullback-Leibler, both ways."""
    clean, noisy = clean.float().log_softmax(dim=-1), noisy.float().log_softmax(dim=-1)
    return ((clean.exp() - noisy.exp()) * (clean - noisy)).sum(dim=-1) / 2


def _score(name: str, sums: Sums) -> float | None:
    counts = LabelingCounts(*(int(sums.get(count.name, 0)) for count in fields(LabelingCounts)))
    return counts.scores()[name]  # type: ignore[literal-required]

"""The `distillation` criterion: a labeler's usual loss, and its distance from a teacher.

The student learns the teacher's softened probabilities (Hinton et al., 2015), and the cosines
between its sentence embeddings (Tung and Mori, 2019), on which out-of-scope detection rests. Both
are compared by sentence and by word, so the two models may differ in width and in vocabulary.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from fairseq.criterions import register_criterion
from torch import Tensor
from torch.nn import functional

from fairseq_wlm.criterions.sentence_labeling import (
    SentenceLabelingCriterion,
    SentenceLabelingCriterionConfig,
)
from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.distillation.teacher import Teacher
from fairseq_wlm.models.labeling import Outputs
from fairseq_wlm.training.options import option


@dataclass
class DistillationCriterionConfig(SentenceLabelingCriterionConfig):
    teacher: str = option("", "the fine-tuned checkpoint to learn from")
    teacher_weight: float = option(4.0, "weight of the teacher's answers; that of the labels is 1")
    temperature: float = option(2.0, "soften both models' probabilities by this much")
    similarity_weight: float = option(40.0, "weight of the cosines between a batch's sentences")


@register_criterion("distillation", dataclass=DistillationCriterionConfig)
class DistillationCriterion(SentenceLabelingCriterion):
    """Validation scores the labels alone, and so needs no teacher."""

    def __init__(
        self,
        task: Any,
        teacher: str,
        teacher_weight: float,
        temperature: float,
        similarity_weight: float,
        slot_weight: float,
        agreement_weight: float,
        anchor_weight: float,
        stance_weight: float,
    ) -> None:
        super().__init__(task, slot_weight, agreement_weight, anchor_weight, stance_weight)
        if not teacher:
            raise WlmError("no teacher was given. Add criterion.teacher=CKPT.")
        if temperature <= 0:
            raise WlmError(f"temperature is {temperature}. Give a number above 0.")
        if min(teacher_weight, similarity_weight) < 0:
            raise WlmError("teacher_weight or similarity_weight is below 0. Give 0 or more.")
        self._teacher_path = Path(teacher).expanduser()
        self.teacher_weight = teacher_weight
        self.temperature = temperature
        self.similarity_weight = similarity_weight

    @cached_property
    def teacher(self) -> Teacher:
        """It is no submodule, or fairseq would train it and save it with the student."""
        return Teacher.load(self._teacher_path, student=self.task.task_state)

    def needs_outputs(self, model: Any, sample: Mapping[str, Any]) -> bool:
        if not model.gives_outputs:
            raise WlmError("a student needs one of the wlm architectures. Use model=auto.")
        return True

    def more_losses(self, model: Any, outputs: Outputs, sample: Mapping[str, Any]) -> list[Tensor]:
        losses = super().more_losses(model, outputs, sample)
        if not model.training:
            return losses
        taught = self.teacher.outputs(sample["gold"], sample["id"].device)
        is_word = sample["net_input"]["word_positions"] > 0
        answers = []
        if taught.intents is not None and outputs.intents is not None:
            answers.append(self._sentence_loss(model, outputs.intents, taught.intents))
        for weight, own, given in (
            (self.slot_weight, outputs.tags, taught.tags),
            (self.stance_weight, outputs.stances, taught.stances),
        ):
            if own is not None and given is not None:
                answers.append(weight * self._divergence(own[is_word], given[is_word]))
        losses += [self.teacher_weight * each for each in answers]
        if taught.embeddings is not None:
            distance = similarity_distance([outputs.embeddings, taught.embeddings])
            losses.append(self.similarity_weight * distance)
        return losses

    def _sentence_loss(self, model: Any, own: Tensor, given: Tensor) -> Tensor:
        if model.labels.regresses:
            return (own.float() - given.float()).square().sum()
        return self._divergence(own, given)

    def _divergence(self, own: Tensor, given: Tensor) -> Tensor:
        """The summed KL divergence, scaled so that its gradient keeps its size when softened."""
        student, teacher = (
            (each.float() / self.temperature).log_softmax(dim=-1) for each in (own, given)
        )
        divergence = functional.kl_div(student, teacher, reduction="sum", log_target=True)
        return self.temperature**2 * divergence


def similarity_distance(embeddings: Sequence[Tensor]) -> Tensor:
    """The mean squared difference of two models' cosines, summed over the sentences."""
    with torch.autocast(embeddings[0].device.type, enabled=False):
        units = [functional.normalize(each.float(), dim=1) for each in embeddings]
        one, other = (each @ each.T for each in units)
    return (one - other).square().mean(dim=1).sum()

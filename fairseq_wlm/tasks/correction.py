"""Correction: turn noisy text into what was meant."""

import logging
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from fairseq.models import MODEL_REGISTRY
from fairseq.tasks import register_task

from fairseq_wlm.data.batch_dataset import Batch
from fairseq_wlm.data.blocks import cut_blocks
from fairseq_wlm.data.correction_dataset import CorrectionDataset, RealPairs, SyntheticPairs
from fairseq_wlm.data.token_lines import BinarizedLines, TokenLines
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder, open_shards
from fairseq_wlm.metrics.correction import count_at_thresholds
from fairseq_wlm.models.backend import TorchBackend
from fairseq_wlm.models.corrector import CorrectionModel, WarpedCorrector
from fairseq_wlm.runtime.correction.draft import Speller
from fairseq_wlm.runtime.correction.edits import Edit, apply_edits, surer_than
from fairseq_wlm.runtime.correction.reading import Reading
from fairseq_wlm.runtime.corrector import ModelEdits
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.correction_options import CorrectionConfig, build_warpers
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.warping.warper import Warper

logger = logging.getLogger(__name__)


@register_task("correction", dataclass=CorrectionConfig)
class CorrectionTask(WlmTask):
    """An epoch is each real pair once, and each correct text once under each kind of noise."""

    criterion_name = "correction"
    model_class = WarpedCorrector  # What the wlm architectures are, under this task.

    def __init__(self, cfg: CorrectionConfig, **kwargs: Any) -> None:
        super().__init__(cfg, **kwargs)
        if not 0 <= cfg.clean_share < 1 or cfg.max_damage < 0 or cfg.tokens_per_sample < 8:
            raise WlmError(
                "give clean_share from 0 to below 1, max_damage as 0 or more, and "
                "tokens_per_sample as 8 or more."
            )
        self.threshold = 0.5  # Until the first validation.
        self._substitutes_only = self._is_first_subset = False

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(best_checkpoint_metric="wer")

    # State.

    @cached_property
    def speller(self) -> Speller:
        folder = self.shards[0]
        if folder.has_pairs:
            return Speller(self.vocabulary, Reading.from_state(folder.manifest["reading"]))
        lines = BinarizedLines(folder.index_file(self._train_split))
        sample = map(self.vocabulary.decode, lines.rows(np.arange(min(len(lines), 1000))))
        return Speller(self.vocabulary, Reading.learn(list(sample)))

    @cached_property
    def is_simulated(self) -> bool:
        """Whether all the errors that it learns from are made up."""
        return not self.shards[0].has_pairs and not self.cfg.confusion_set

    def state_dict(self) -> dict[str, Any]:
        own = {"reading": self.speller.reading.state(), "threshold": self.threshold}
        return super().state_dict() | own | {"is_simulated": self.is_simulated}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self.speller = Speller(self.vocabulary, Reading.from_state(state_dict["reading"]))
        self.is_simulated = state_dict["is_simulated"]
        self.threshold = state_dict["threshold"]

    def resume(self, state_dict: Mapping[str, Any]) -> None:
        self.threshold = state_dict["threshold"]

    def _build_model(self, cfg: Any, from_checkpoint: bool) -> Any:
        model = super()._build_model(cfg, from_checkpoint)
        if not isinstance(model, CorrectionModel):
            others = (n for n, each in MODEL_REGISTRY.items() if issubclass(each, CorrectionModel))
            choices = " or ".join(f"`--arch {name}`" for name in ("wlm", *others))
            raise WlmError(f"{cfg._name} cannot correct. Use {choices}.")
        self._substitutes_only = model.substitutes_only
        return model

    # Data.

    def read_split(self, folder: PreparedFolder, split: str) -> CorrectionDataset:
        lines = BinarizedLines(folder.index_file(split))
        is_training = split == self._train_split
        sources: list[RealPairs | SyntheticPairs] = []
        if folder.has_pairs:
            sources.append(self._real_pairs(folder, split, lines))
        if is_training or not folder.has_pairs:
            texts = [lines, *(self._clean_text() if is_training else ())]
            if not self._warpers and (len(texts) > 1 or not folder.has_pairs):
                raise WlmError(
                    "text without pairs needs noise. Set task.noise, task.warp_rate or "
                    "task.confusion_set, or make the data with `wlm prepare-pairs`."
                )
            sources += [self._synthetic(text, each) for text in texts for each in self._warpers]
        clean_share = self.cfg.clean_share if is_training else None
        return CorrectionDataset(sources, self._substitutes_only, clean_share, self.cfg.seed)

    @property
    def _train_split(self) -> str:
        return self._run.dataset.train_subset if self._run else "train"

    def _real_pairs(self, folder: PreparedFolder, split: str, correct: TokenLines) -> RealPairs:
        noisy = BinarizedLines(folder.index_file(f"noisy-{split}"))
        pairs = RealPairs(correct, noisy, folder.pairs(split))
        if self._substitutes_only and pairs.uneven:
            message = "%s: %d pairs differ in length, and only their substitutions can be learned."
            logger.warning(message, split, pairs.uneven)
        return pairs

    def _clean_text(self) -> list[TokenLines]:
        shards = open_shards(self.cfg.clean_text) if self.cfg.clean_text else []
        for shard in shards[:1]:
            self.vocabulary.require_same(self._source, shard.vocabulary, shard.path)
        return [BinarizedLines(shard.index_file("train")) for shard in shards]

    def _synthetic(self, lines: TokenLines, warper: Warper) -> SyntheticPairs:
        limit = int(min(self.cfg.tokens_per_sample, self._model_positions))
        blocks = cut_blocks(lines, max(warper.longest_text(limit), 1), pack=False)
        return SyntheticPairs(lines, blocks, warper)

    @cached_property
    def _warpers(self) -> list[Warper]:
        folder = self.shards[0]
        pairs = folder.pairs(self._train_split) if self.cfg.noise and folder.has_pairs else []
        return build_warpers(self.cfg, self.vocabulary, pairs, self._substitutes_only)

    # Validation, which also chooses the threshold.

    def edits_by(self, model: Any) -> ModelEdits:
        backend, longest = TorchBackend(model, model.guess), self.cfg.tokens_per_sample
        return ModelEdits(backend, self.speller, longest, model.substitutes_only)

    def propose(self, model: Any, lists: Sequence[Sequence[str]]) -> list[list[Edit]]:
        """Edits of any confidence."""
        return self.edits_by(model)(lists, -1)

    def valid_step(self, sample: Batch, model: Any, criterion: Any) -> tuple[Any, int, Batch]:
        loss, size, log = super().valid_step(sample, model, criterion)
        if not sample:
            return loss, size, log
        write = self.speller.write
        pairs = [
            each
            if isinstance(each, Transcript)
            else Transcript((write(each.noisy),), write(each.correct))
            for each in sample["gold"]
        ]
        edits = self.propose(model, [pair.hypotheses for pair in pairs])
        # Only the choice by word error rate has a limit on damage.
        references = [[pair.reference_text if self._metric == "wer" else ""] for pair in pairs]
        damage = self.propose(model, references)
        counts = count_at_thresholds(
            pairs,
            lambda n, threshold: apply_edits(
                pairs[n].best_hypothesis, surer_than(threshold, edits[n])
            ),
            lambda n, threshold: apply_edits(
                pairs[n].reference_text, surer_than(threshold, damage[n])
            ),
            self.cfg.max_damage,
        )
        return loss, size, log | counts

    def post_validate(self, model: Any, stats: Mapping[str, Any], meters: Any) -> None:
        """fairseq calls this for each subset. Only the first may choose: a second may be test."""
        if self._is_first_subset:
            self.threshold = float(stats[f"{self._metric}_threshold"])
        self._is_first_subset = False

    def begin_valid_epoch(self, epoch: int, model: Any) -> None:
        self._is_first_subset = True

    @property
    def _metric(self) -> str:
        by_f1 = self._run and self._run.checkpoint.best_checkpoint_metric == "correction_f1"
        return "correction_f1" if by_f1 else "wer"

    def validation_metrics(self) -> Mapping[str, bool]:
        return {"wer": False, "correction_f1": True, "loss": False}

    def tiny_learning_rate(self, from_pretrained: bool) -> float:
        return 2e-3

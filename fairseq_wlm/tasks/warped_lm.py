"""The pre-training task: predict the original tokens of warped text."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Optional

from fairseq.tasks import register_task

from fairseq_wlm.data.blocks import cut_blocks
from fairseq_wlm.data.token_lines import BinarizedLines, TokenLines
from fairseq_wlm.data.warp_dataset import WarpDataset
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.noise_options import NoisyTaskConfig, build_recogniser
from fairseq_wlm.training.options import option
from fairseq_wlm.warping.misheard import MisheardWarper
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.warper import Warper

logger = logging.getLogger(__name__)

WarperFactory = Callable[["WarpedLMTask", WarpRates], Warper | None]


@dataclass
class WarpedLMConfig(NoisyTaskConfig):
    warp_rate: float = option(WarpRates.warp_rate, "fraction of tokens selected")
    mask_share: Optional[float] = option(None, "of those, the fraction masked (default: the rest)")
    keep_share: float = option(WarpRates.keep_share, "the fraction kept, and still predicted")
    rand_share: float = option(WarpRates.rand_share, "the fraction replaced at random")
    insert_share: float = option(WarpRates.insert_share, "the fraction that are insertions")
    drop_share: float = option(WarpRates.drop_share, "the fraction dropped")
    extra_shares: Optional[str] = option(None, "those of a plugin's operations, as in swap:0.1")
    whole_words: bool = option(False, "warp whole words rather than pieces")
    tokens_per_sample: int = option(128, "longest block, with <s>, </s> and insertions")
    pack_lines: bool = option(False, "fill each block with consecutive lines, not one")
    passes: int = option(0, "stop after this many passes over all shards; an epoch is one shard")
    whole_phrases: bool = option(False, "warp the vocabulary's phrases whole, in any model")


@register_task("warped_lm", dataclass=WarpedLMConfig)
class WarpedLMTask(WlmTask):
    """The warped language model's task. With no INSERT or DROP, it is BERT's masked one."""

    criterion_name = "label_shift"
    _warper_factories: ClassVar[list[WarperFactory]] = []

    def __init__(self, cfg: WarpedLMConfig, **kwargs: Any) -> None:
        super().__init__(cfg, **kwargs)
        self.rates = WarpRates.of_options(cfg)
        # The checkpoint records MASK's share itself, so that a resumed run is compared by it.
        for options in filter(None, (cfg, self._run and self._run.task)):
            options.mask_share = self.rates.mask_share
        if self.rates.warp_rate == 0:
            raise WlmError("warp_rate is 0, which leaves nothing to predict. Raise it.")
        if cfg.passes < 0:
            raise WlmError(f"passes is {cfg.passes}. Give 1 or more, or 0 for no limit.")

    @classmethod
    def register_warper(cls, factory: WarperFactory) -> WarperFactory:
        """Add a plugin's function of (task, rates) that may supply the warper, as a decorator.

        It decides from `task.cfg` and `task.model_cfg`, and returns None for any other run.
        """
        cls._warper_factories.append(factory)
        return factory

    @cached_property
    def warper(self) -> Warper:
        recogniser = build_recogniser(self.cfg, self.vocabulary)
        warper = self._plugins_warper(self.rates)
        if (warper or recogniser) and any(self.rates.extra_shares.values()):
            raise WlmError("extra_shares needs the plain warper. Leave noise and phrases off.")
        if warper:
            return warper
        if recogniser is None:
            return Warper(self.vocabulary, self.rates, self.cfg.whole_words)
        if self.cfg.whole_words:
            raise WlmError("noise and whole_words do not combine. Leave one of them off.")
        return MisheardWarper(self.vocabulary, self.rates, recogniser)

    def warper_at(self, rates: WarpRates) -> Warper:
        """A warper at `rates` with no recogniser noise: a plugin's, or else one of pieces."""
        return self._plugins_warper(rates) or Warper(self.vocabulary, rates)

    def _plugins_warper(self, rates: WarpRates) -> Warper | None:
        return next(filter(None, (build(self, rates) for build in self._warper_factories)), None)

    def max_positions(self) -> int:
        return self.cfg.tokens_per_sample

    def read_split(self, folder: PreparedFolder, split: str) -> WarpDataset:
        limits = [self.cfg.tokens_per_sample, self._model_positions]
        if options := self._run and self._run.dataset:
            is_training = split == options.train_subset
            limits += filter(
                None, [options.max_tokens, not is_training and options.max_tokens_valid]
            )
        limit = int(min(limits))
        if limit < self.cfg.tokens_per_sample:
            logger.info("cutting blocks of %d, to fit max_tokens and the model", limit)
        lines = BinarizedLines(folder.index_file(split))
        return self.warp_lines(lines, self.warper, self.cfg.seed, limit)

    def warp_lines(self, lines: TokenLines, warper: Warper, seed: int, limit: int) -> WarpDataset:
        """A dataset whose blocks take at most `limit` positions after warping."""
        longest = warper.longest_text(limit)
        if longest == 0:
            raise WlmError(
                f"blocks of {limit} have no room for text beside <s>, </s> and an insertion. "
                "Raise tokens_per_sample, max_tokens or max_positions."
            )
        dataset = WarpDataset(lines, cut_blocks(lines, longest, self.cfg.pack_lines), warper, seed)
        if (reached := dataset.reachable_drops()) < 0.95:
            logger.warning(
                "DROP will reach only %.0f%% of its rate: it needs words of one piece, and this "
                "text has too few. Use a larger vocabulary, or leave whole_words off.",
                100 * reached,
            )
        return dataset

    def tiny_learning_rate(self, from_pretrained: bool) -> float:
        return 5e-4 if from_pretrained else 3e-3

    def validation_metrics(self) -> Mapping[str, bool]:
        used = [name for name, share in self.rates.shares.items() if share]
        used += ["rand", "insert", "drop"] if self.cfg.noise else []
        metrics = {"loss": False}
        for prefix in ["", *(f"{name}_" for name in used)]:
            metrics |= {f"{prefix}ppl": False, f"{prefix}accuracy": True}
        return metrics

    def settle_length(self, run: Any) -> None:
        if self.cfg.passes > 0:
            epochs = self.cfg.passes * len(self.shards)
            run.optimization.max_epoch = min(epochs, run.optimization.max_epoch or epochs)
        super().settle_length(run)

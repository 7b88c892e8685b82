"""The pre-training task: predict the original tokens of warped text."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Optional

import numpy as np
from fairseq.data.encoders.utils import get_whole_word_mask
from fairseq.tasks import register_task

from fairseq_wlm.data.block_datasets import BlockDataset, StreamBlockDataset
from fairseq_wlm.data.blocks import BREAK_MODES, break_stream, cut_blocks
from fairseq_wlm.data.token_lines import BinarizedLines, TokenLines
from fairseq_wlm.data.token_symbols import TokenSymbols
from fairseq_wlm.data.warp_dataset import WarpDataset
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.noise_options import NoisyTaskConfig, build_recogniser
from fairseq_wlm.training.options import option
from fairseq_wlm.warping.misheard import MisheardWarper
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.symbols import Symbols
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
    mask_whole_words: bool = option(False, "the same as whole_words, by masked_lm's name")
    tokens_per_sample: int = option(128, "longest block, with <s>, </s> and insertions")
    pack_lines: bool = option(False, "fill each block with consecutive lines, not one")
    sample_break_mode: Optional[str] = option(
        None, "cut blocks as masked_lm does: none, complete, complete_doc or eos"
    )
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
            options.whole_words = cfg.whole_words or cfg.mask_whole_words
        if self.rates.warp_rate == 0:
            raise WlmError("warp_rate is 0, which leaves nothing to predict. Raise it.")
        if cfg.passes < 0:
            raise WlmError(f"passes is {cfg.passes}. Give 1 or more, or 0 for no limit.")
        if cfg.sample_break_mode not in (None, *BREAK_MODES):
            raise WlmError(
                f"sample_break_mode is {cfg.sample_break_mode}. "
                f"Give one of {', '.join(BREAK_MODES)}."
            )
        if cfg.sample_break_mode and cfg.pack_lines:
            raise WlmError(
                "sample_break_mode and pack_lines each say how to cut blocks. Leave out the "
                "first, or turn off the second, as in task.pack_lines=false."
            )

    @classmethod
    def register_warper(cls, factory: WarperFactory) -> WarperFactory:
        """Add a plugin's function of (task, rates) that may supply the warper, as a decorator.

        It decides from `task.cfg` and `task.model_cfg`, and returns None for any other run.
        """
        cls._warper_factories.append(factory)
        return factory

    @cached_property
    def warper(self) -> Warper:
        warper = self._plugins_warper(self.rates)
        if (warper or self.cfg.noise) and self.cfg.sample_break_mode:
            raise WlmError(
                "noise, phrases and a plugin's warper need blocks of <s>, text and </s>, which "
                "sample_break_mode does not give. Leave it out, and use pack_lines to fill blocks."
            )
        recogniser = build_recogniser(self.cfg, self.vocabulary)
        if (warper or recogniser) and any(self.rates.extra_shares.values()):
            raise WlmError("extra_shares needs the plain warper. Leave noise and phrases off.")
        if warper:
            return warper
        if recogniser is None:
            return Warper(self._symbols(), self.rates, self.cfg.whole_words)
        if self.cfg.whole_words:
            raise WlmError("noise and whole_words do not combine. Leave one of them off.")
        return MisheardWarper(self.vocabulary, self.rates, recogniser)

    def _symbols(self) -> Symbols:
        if self._bpe_word_beginnings is None:
            return self.vocabulary
        begins_word = np.array(self._bpe_word_beginnings)
        return replace(TokenSymbols.of_vocabulary(self.vocabulary), begins_word=begins_word)

    @cached_property
    def _bpe_word_beginnings(self) -> list[bool] | None:
        """Whether each id begins a word by `--bpe`, as in `masked_lm`, if the data cannot tell."""
        bpe = self._run and self._run.get("bpe")
        if not (bpe and self.cfg.whole_words) or self.vocabulary.tokenizer:
            return None
        return get_whole_word_mask(bpe, self.source_dictionary).bool().tolist()

    def state_dict(self) -> dict[str, Any]:
        """With the word beginnings of any `--bpe`, so that a checkpoint needs none of its files."""
        beginnings = self._bpe_word_beginnings
        return super().state_dict() | ({"word_beginnings": beginnings} if beginnings else {})

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        super().load_state_dict(state_dict)
        self._bpe_word_beginnings = state_dict.get("word_beginnings")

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
        if warper.longest_text(limit) == 0:
            raise WlmError(
                f"blocks of {limit} have no room for text beside <s>, </s> and an insertion. "
                "Raise tokens_per_sample, max_tokens or max_positions."
            )
        dataset = WarpDataset(
            self._blocks(lines, warper, limit),
            self.vocabulary,
            seed,
            warper=warper,
            seed_by_text=False,  # Each shard has epochs of its own, so their warps differ already.
            position_inputs=True,
        )
        if (reached := dataset.reachable_drops()) < 0.95:
            logger.warning(
                "DROP will reach only %.0f%% of its rate: it needs words of one piece, and this "
                "text has too few. Use a larger vocabulary, or leave whole_words off.",
                100 * reached,
            )
        return dataset

    def _blocks(self, lines: TokenLines, warper: Warper, limit: int) -> BlockDataset:
        if mode := self.cfg.sample_break_mode:
            # Such a block's length counts its own </s>, so there is one position more for it.
            longest = warper.longest_text(limit + 1)
            return StreamBlockDataset(lines, break_stream(lines, longest, mode))
        longest = warper.longest_text(limit)
        return BlockDataset(lines, cut_blocks(lines, longest, self.cfg.pack_lines))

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

"""What our tasks share: data folders, a checkpoint that stands alone, and the start of a run."""

# ruff: noqa: UP045 (fairseq's argument parser knows only the Optional spelling)

import logging
import math
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Optional

import torch
from fairseq.data import Dictionary
from fairseq.dataclass import FairseqDataclass
from fairseq.tasks import FairseqTask
from omegaconf import II, MISSING, DictConfig, OmegaConf

from fairseq_wlm.data.batch_dataset import Batch, BatchDataset
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder, open_shards
from fairseq_wlm.models.wlm import MoreInputs, WlmModel
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.tasks import run_options
from fairseq_wlm.tasks.starting_point import StartingPoint, settle_frozen_embeddings, settle_shape
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import LEADING_SYMBOLS, Vocabulary
from fairseq_wlm.training.options import option
from fairseq_wlm.training.repairs.dead_weights import freeze_dead_weights
from fairseq_wlm.training.repairs.loader_workers import end_workers_with_epoch
from fairseq_wlm.training.repairs.run_state import early_stopping, forget_previous_run, whole_config
from fairseq_wlm.training.resuming.inputs import Fingerprints, fingerprint_inputs

logger = logging.getLogger(__name__)


@dataclass
class WlmTaskConfig(FairseqDataclass):
    data: str = option(MISSING, "prepared folder, or shards as a:b:c")
    bf16_autocast: Optional[bool] = option(
        False, "compute in bfloat16; fairseq's --bf16 is for TPUs"
    )
    compile_encoder: bool = option(False, "train with torch.compile")
    seed: int = II("common.seed")


class WlmTask(FairseqTask):
    """The base of our tasks. It opens the data lazily, so a loaded checkpoint needs none."""

    criterion_name: ClassVar[str]
    keeps_frozen_rows = True  # In `optimizer_step`.

    def __init__(self, cfg: WlmTaskConfig, **kwargs: Any) -> None:
        super().__init__(cfg, **kwargs)
        self._run = whole_config(cfg)
        self._source: object = "the checkpoint"
        self._model_positions: float = math.inf
        self.model_cfg: Any = None  # Until the model is built.
        self._more_inputs: MoreInputs | None = None
        self._inputs: Fingerprints = {}

    # What each task supplies.

    def read_labels(self) -> LabelSet | None:
        return None

    def read_split(self, folder: PreparedFolder, split: str) -> BatchDataset:
        raise NotImplementedError

    def tiny_learning_rate(self, from_pretrained: bool) -> float:
        raise NotImplementedError

    def validation_metrics(self) -> Mapping[str, bool]:
        """The metrics that can choose the best checkpoint, and whether higher is better."""
        raise NotImplementedError

    def best_metric(self, asked: str) -> str:
        return asked

    def resume(self, state_dict: Mapping[str, Any]) -> None:
        """Take back what training changes, since fairseq's trainer restores no task's state."""

    # State.

    @cached_property
    def shards(self) -> list[PreparedFolder]:
        if isinstance(self.cfg, DictConfig) and OmegaConf.is_missing(self.cfg, "data"):
            raise WlmError("no data was given. Add task.data=DIR.")
        return open_shards(self.cfg.data)

    @cached_property
    def task_state(self) -> TaskState:
        self._source = self.shards[0].path
        folder, labels = self.shards[0], self.read_labels()
        if not labels:
            return TaskState(folder.vocabulary, None)
        return TaskState(
            folder.vocabulary, labels, folder.normalization, folder.splitter, folder.domain
        )

    @property
    def vocabulary(self) -> Vocabulary:
        return self.task_state.vocabulary

    @property
    def labels(self) -> LabelSet | None:
        return self.task_state.labels

    @cached_property
    def source_dictionary(self) -> Dictionary:
        dictionary = Dictionary()
        for symbol in self.vocabulary.symbols[len(LEADING_SYMBOLS) :]:
            dictionary.add_symbol(symbol, overwrite=True)
        return dictionary

    @property
    def mask_idx(self) -> int:
        """The id of `<mask>`, under the name by which fairseq's RoBERTa interface asks for it."""
        return self.vocabulary.mask

    @property
    def target_dictionary(self) -> Dictionary:
        return self.source_dictionary

    def state_dict(self) -> dict[str, Any]:
        of_run = {"early_stopping": dict(early_stopping()), "inputs": self._inputs}
        return self.task_state.to_plain() | of_run

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        self.task_state = TaskState.from_plain(state_dict, self._source)

    # Data.

    def has_sharded_data(self, split: str) -> bool:
        return len(self.shards) > 1

    def load_dataset(
        self, split: str, combine: bool = False, epoch: int = 1, **kwargs: Any
    ) -> None:
        """An epoch is one shard. Validation is always epoch 1, so it is in the first."""
        first = self.shards[0]
        self.vocabulary.require_same(self._source, first.vocabulary, first.path)
        folder = self.shards[(epoch - 1) % len(self.shards)]
        options = self._run and self._run.dataset
        # fairseq loads the validation split even when validation is off.
        is_unused = options and options.disable_validation and split != options.train_subset
        if is_unused and not folder.has_split(split):
            return
        if combine and folder.has_split(f"{split}1"):
            raise WlmError(
                f"{folder.path} has {split}1 beside {split}, and splits are not combined. "
                "Name each in valid_subset, or give training parts as shards (a:b)."
            )
        self.datasets.pop(split, None)
        self.datasets[split] = dataset = self.read_split(folder, split)
        dataset.more_inputs = self._more_inputs
        if len(dataset) == 0:
            raise WlmError(
                f"the {split} split of {folder.path} is empty. Prepare it with some text."
            )
        logger.info("%s: %s examples from %s", split, f"{len(dataset):,}", folder.path)

    def get_batch_iterator(
        self, dataset: BatchDataset, max_tokens: int | None = None, **kwargs: Any
    ) -> Any:
        """Refuse what does not fit. In training, fairseq would drop it with a warning."""
        longest = int(dataset.sizes.argmax())
        limits = {
            "the model's max_positions": (self._model_positions, dataset.size(longest)),
            "max_tokens": (max_tokens, dataset.num_tokens(longest)),
        }
        for name, (limit, needed) in limits.items():
            if limit is not None and needed > limit:
                split = next(
                    (key for key, each in self.datasets.items() if each is dataset), "data"
                )
                raise WlmError(
                    f"{self.cfg.data}, {split} example {longest + 1}: it takes "
                    f"{needed} positions, but {name} is {limit}. "
                    "Raise that limit, or split the example."
                )
        return end_workers_with_epoch(super().get_batch_iterator(dataset, max_tokens, **kwargs))

    # Steps.

    def train_step(
        self, sample: Batch, model: Any, criterion: Any, *args: Any, **kwargs: Any
    ) -> Any:
        return super().train_step(sample, model, self._in_precision(criterion), *args, **kwargs)

    def optimizer_step(self, optimizer: Any, model: Any, update_num: int) -> None:
        # By name, since a distributed run's model is a proxy.
        with getattr(model, "keeping_frozen_rows", nullcontext)():
            super().optimizer_step(optimizer, model, update_num)

    def valid_step(self, sample: Batch, model: Any, criterion: Any) -> tuple[Any, int, Batch]:
        # Unlike the trainer, fairseq-validate passes on the empty batch of a worker that ran out.
        return (
            super().valid_step(sample, model, self._in_precision(criterion))
            if sample
            else (0.0, 0, {})
        )

    def reduce_metrics(self, logging_outputs: list[Batch], criterion: Any) -> None:
        super().reduce_metrics([log for log in logging_outputs if log], criterion)

    def _in_precision(self, criterion: Any) -> Any:
        """Around the criterion, since `FairseqTask.train_step` switches autocast off outside it."""

        def in_bfloat16(model: Any, sample: Batch) -> Any:
            with torch.autocast(sample["id"].device.type, torch.bfloat16):
                return criterion(model, sample)

        return in_bfloat16 if self.cfg.bf16_autocast else criterion

    # The start of a run.

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        """Training calls this once, before it builds the optimizer or restores a checkpoint."""
        if from_checkpoint or self._run is None:
            return self._build_model(cfg, from_checkpoint)
        forget_previous_run()
        run_options.require_criterion(self._run, self.criterion_name)
        start = StartingPoint.find(self._run)
        if start:
            self._adopt(start)
        else:
            logger.info("starting from random weights")
        settle_shape(cfg, start, self.shards[0])
        if self.labels:
            settle_frozen_embeddings(cfg, start, len(self.vocabulary))
        saved_run = start.saved_run if start else None
        resumed = start.checkpoint.cfg.task if start and start.resumes else None
        self.cfg.bf16_autocast = run_options.settle_precision(self._run, cfg, resumed)
        model = self._build_model(cfg, from_checkpoint)
        takes_weights = start is not None and not start.resumes
        if start and takes_weights and isinstance(model, WlmModel):
            model.expect_pretrained_weights(
                start.checkpoint.task_state.labels, start.converted_weights
            )

        pretrained = takes_weights or (saved_run is not None and saved_run.began_from_weights)
        run_options.settle_learning_rate(self._run, cfg, self.tiny_learning_rate(pretrained))
        run_options.settle_speed_options(self._run, model)
        options = self._run.checkpoint
        options.best_checkpoint_metric = self.best_metric(options.best_checkpoint_metric)
        run_options.settle_best_metric(self._run, self.validation_metrics())
        self.settle_length(self._run)
        self._inputs = fingerprint_inputs(self._run)
        if start and saved_run:
            changes = start.changed_state(self.task_state)
            self._inputs = saved_run.go_on(self._run, self._inputs, changes)
        if start and start.resumes:
            self.resume(start.checkpoint.contents["task_state"])
        return model

    def settle_length(self, run: Any) -> None:
        run_options.settle_total_updates(run, self._first_epoch)

    def _first_epoch(self) -> BatchDataset:
        assert self._run is not None
        return self.read_split(self.shards[0], self._run.dataset.train_subset)

    def _build_model(self, cfg: Any, from_checkpoint: bool) -> Any:
        model = super().build_model(cfg, from_checkpoint)
        freeze_dead_weights(model)
        self._model_positions = model.max_positions() or math.inf
        self.model_cfg = cfg
        self._more_inputs = model.more_inputs if isinstance(model, WlmModel) else None
        return model

    def _adopt(self, start: StartingPoint) -> None:
        self.task_state = replace(self.task_state, origin=start.checkpoint.task_state.origin)
        saved = start.checkpoint.task_state.vocabulary
        saved.require_same(start.checkpoint.path, self.vocabulary, self.shards[0].path)
        if self.vocabulary.tokenizer is None or (saved.phrases and not self.vocabulary.phrases):
            # The new checkpoint should keep what the data lacks, as a plain fairseq folder does.
            saved.splitter = self.vocabulary.splitter
            self.task_state = replace(self.task_state, vocabulary=saved)

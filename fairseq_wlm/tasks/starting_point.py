"""The checkpoint that a run starts from, found and checked before fairseq loads it.

`Trainer.load_checkpoint` compares weight shapes only, and trains from random weights if the file
is missing.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.models.config import shape_from_checkpoint, shape_of
from fairseq_wlm.models.wlm import wlm_class
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.training.resuming.change import Change, Reset
from fairseq_wlm.training.resuming.saved_run import SavedRun, own_checkpoint, restored_checkpoint

logger = logging.getLogger(__name__)

_DEFAULT_SAVE_DIR = "checkpoints"
_MOST_TRAINED_EMBEDDINGS = 200_000

Converter = Callable[[Checkpoint], Checkpoint | None]

_converters: list[Converter] = []


def register_converter(converter: Converter) -> Converter:
    """Add a function that rewrites another architecture's checkpoint as a `wlm`'s, to fine-tune.

    It returns None for a checkpoint that is not its own.
    """
    _converters.append(converter)
    return converter


@dataclass(frozen=True)
class StartingPoint:
    checkpoint: Checkpoint
    resumes: bool  # Otherwise only its weights are taken.
    saved_run: SavedRun | None = None  # None for finetune_from_model, which resets everything.
    converted_weights: Mapping[str, Tensor] | None = None  # To load in place of the file's own.

    @classmethod
    def find(cls, run: Any) -> "StartingPoint | None":
        """The checkpoint that fairseq's `checkpoint_utils.load_checkpoint` will load, if any."""
        options = run.checkpoint
        own, resumed = own_checkpoint(options), restored_checkpoint(options)
        if not resumed:
            if not options.finetune_from_model:
                return None
            return cls._pretrained(Checkpoint.read(Path(options.finetune_from_model)), run.model)

        checkpoint = Checkpoint.read(resumed)
        if checkpoint.cfg.task._name != run.task._name:
            if resumed == own and options.save_dir == _DEFAULT_SAVE_DIR:
                options.save_dir = str(Path(_DEFAULT_SAVE_DIR, run.task._name))
                logger.warning(
                    "%s is of another task, so this run saves in %s", own, options.save_dir
                )
                return cls.find(run)
            if options.reset_optimizer:
                options.reset_dataloader = options.reset_meters = True
        return cls(checkpoint, not options.reset_optimizer, SavedRun(resumed, checkpoint.contents))

    @classmethod
    def _pretrained(cls, checkpoint: Checkpoint, model_cfg: Any) -> "StartingPoint":
        """The start of fine-tuning, converted if only the run's model is on our encoder."""
        if wlm_class(model_cfg) and not wlm_class(checkpoint.cfg.model):
            for convert in _converters:
                if converted := convert(checkpoint):
                    weights = converted.contents["model"]
                    return cls(converted, resumes=False, converted_weights=weights)
        return cls(checkpoint, resumes=False)

    def changed_state(self, now: TaskState) -> list[Change]:
        """The differences that the data's manifest makes, which no fingerprint covers."""
        saved = self.checkpoint.task_state
        return [
            Change(name, f"other {name} than this data", Reset.OPTIMIZER)
            for name in ("labels", "normalization")
            if getattr(saved, name) != getattr(now, name)
        ]


def settle_shape(model_cfg: Any, start: StartingPoint | None, data: PreparedFolder) -> None:
    """Write the whole shape into the config, so that the next checkpoint records it."""
    saved: Any = start.checkpoint.cfg.model if start else None
    own_class, saved_class = wlm_class(model_cfg), wlm_class(saved) if start else None
    if start and (own_class is None) != (saved_class is None):
        raise WlmError(
            f"architecture {model_cfg._name} cannot load {start.checkpoint.path}, which is a "
            f"{saved._name}. Use that architecture, or another checkpoint."
        )
    if own_class is None:
        return
    if start and saved_class:
        saved_class.check_start(model_cfg, start, data)
        if own_class is not saved_class:
            own_class.check_start(model_cfg, start, data)
    if start:
        shape = shape_from_checkpoint(model_cfg, saved, start.checkpoint.path)
    else:
        shape = shape_of(model_cfg)
    for name, value in vars(shape).items():
        setattr(model_cfg, name, value)


def settle_frozen_embeddings(model_cfg: Any, start: StartingPoint | None, symbols: int) -> None:
    """Freeze a huge embedding table: Adam would visit all its rows to change a few hundred."""
    if model_cfg.freeze_embeddings is not None or not start:
        return
    if start.resumes:
        model_cfg.freeze_embeddings = getattr(start.checkpoint.cfg.model, "freeze_embeddings", None)
    elif symbols > _MOST_TRAINED_EMBEDDINGS:
        logger.info("the embeddings of all %s pieces stay as they are", f"{symbols:,}")
        model_cfg.freeze_embeddings = True

"""Stop a run that has diverged, before it saves anything."""

import math
import sys
from pathlib import Path
from typing import Any

from fairseq.trainer import Trainer

from fairseq_wlm.training.repairs.checkpoint_file import unusable_weight
from fairseq_wlm.training.repairs.startup import uses_plugin

_stock_save, _stock_valid_step = Trainer.save_checkpoint, Trainer.valid_step
_stock_begin_valid_epoch = Trainer.begin_valid_epoch


def stop_at_divergence() -> None:
    """`Trainer.train_step` checks only gradients, so a last bad update is validated and saved.

    On any error it also writes crash.pt, from which no run can resume.
    """
    Trainer.save_checkpoint = _save_checkpoint
    Trainer.begin_valid_epoch = _begin_valid_epoch
    Trainer.valid_step = _valid_step


def _save_checkpoint(trainer: Trainer, filename: str, extra_state: dict[str, Any]) -> None:
    if uses_plugin(trainer.cfg.common) and Path(filename).name == "crash.pt":
        if isinstance(error := sys.exc_info()[1], FloatingPointError):
            raise error  # Or fairseq would run the batch again, and dump every layer's norm.
        return
    _require_usable_weights(trainer)
    _stock_save(trainer, filename, extra_state)


def _begin_valid_epoch(trainer: Trainer, epoch: int) -> None:
    _require_usable_weights(trainer)
    _stock_begin_valid_epoch(trainer, epoch)


def _valid_step(trainer: Trainer, *args: Any, **kwargs: Any) -> Any:
    log = _stock_valid_step(trainer, *args, **kwargs)
    if uses_plugin(trainer.cfg.common) and not math.isfinite(log.get("loss", 0)):
        raise FloatingPointError("the validation loss is NaN or infinite")
    return log


def _require_usable_weights(trainer: Trainer) -> None:
    weights = dict(trainer.get_model().named_parameters())
    if uses_plugin(trainer.cfg.common) and (name := unusable_weight(weights)):
        raise FloatingPointError(f"{name} is NaN, infinite or huge")

"""Cut the trainer's fixed cost of an update, which counts when the model is small."""

from typing import Any

import torch
from fairseq.trainer import Trainer
from omegaconf import DictConfig

from fairseq_wlm.training.repairs.startup import uses_plugin

_stock_train_step, _stock_set_seed = Trainer.train_step, Trainer._set_seed


def quicken_updates() -> None:
    Trainer.train_step = _train_step
    Trainer._set_seed = _set_seed


class _ReadOnce:
    """A config whose options are each looked up once. omegaconf validates at every read."""

    def __init__(self, config: DictConfig) -> None:
        self._config = config

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._config, name)
        setattr(self, name, _ReadOnce(value) if isinstance(value, DictConfig) else value)
        return vars(self)[name]


def _train_step(trainer: Trainer, *args: Any, **kwargs: Any) -> Any:
    """An update reads dozens of options, none of which changes during a run."""
    cfg = trainer.cfg
    remembered = vars(trainer).setdefault("_remembered_cfg", _ReadOnce(cfg))
    # A quantizer has the optimizer built again within an update, which needs the real config.
    if uses_plugin(remembered.common) and trainer.quantizer is None:
        trainer.cfg = remembered
    try:
        return _stock_train_step(trainer, *args, **kwargs)
    finally:
        trainer.cfg = cfg


def _set_seed(trainer: Trainer) -> None:
    """`torch.manual_seed` formats a stack trace for each kind of device that is not in use."""
    if isinstance(trainer.cfg, _ReadOnce) and not (trainer.cuda or trainer.tpu):
        torch.default_generator.manual_seed(trainer.cfg.common.seed + trainer.get_num_updates())
    else:
        _stock_set_seed(trainer)

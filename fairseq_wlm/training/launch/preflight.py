"""Check options before training starts, where fairseq would fail later with a traceback."""

import copy
import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from fairseq.dataclass.initialize import add_defaults
from fairseq.dataclass.utils import omegaconf_no_object_check
from fairseq.tasks import TASK_REGISTRY
from omegaconf import OmegaConf

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.model_folder import checkpoint_in
from fairseq_wlm.training import components
from fairseq_wlm.training.repairs.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.training.trust import require_supported

_PATHS = {
    "checkpoint": ("save_dir", "restore_file", "finetune_from_model"),
    "common": ("tensorboard_logdir",),
    "common_eval": ("path",),
}
_RESETS = ("reset_optimizer", "reset_lr_scheduler", "reset_meters", "reset_dataloader")
_NOT_FINITE = re.compile(r"(^|[(\[,])\s*[+-]?(nan|inf|infinity)\s*($|[)\],])", re.IGNORECASE)


def expand_paths(cfg: Any) -> None:
    """Expand `~` in path options, which a shell leaves in `checkpoint.save_dir=~/out`."""
    for group, names in _PATHS.items():
        for name in names:
            if cfg[group][name] == "":
                raise WlmError(f"{name} is empty. Give a path, or leave the option out.")
            if (cfg[group][name] or "").startswith("~"):
                cfg[group][name] = str(Path(cfg[group][name]).expanduser())
    if (start := cfg.checkpoint.finetune_from_model) and Path(start).is_dir():
        cfg.checkpoint.finetune_from_model = str(checkpoint_in(Path(start)))


def check_options(cfg: Any) -> None:
    _require_finite(cfg)
    if cfg.dataset.max_tokens is None and cfg.dataset.batch_size is None:
        raise WlmError("no batch size was given. Add --max-tokens or --batch-size.")
    lowest = {
        "seed": (cfg.common.seed, 0),
        "batch_size": (cfg.dataset.batch_size, 1),
        "max_tokens": (cfg.dataset.max_tokens, 1),
        "num_workers": (cfg.dataset.num_workers, 0),
        "log_interval": (cfg.common.log_interval, 1),
        "lr": (min(cfg.optimization.lr), 0),
        "update_freq": (min(cfg.optimization.update_freq), 1),
    }
    if cfg.lr_scheduler and cfg.lr_scheduler._name == "inverse_sqrt":
        lowest["warmup_updates"] = (cfg.lr_scheduler.warmup_updates, 1)
    for name, (value, least) in lowest.items():
        if value is not None and value < least:
            raise WlmError(f"{name} is {value}. Give {least} or more.")
    _check_checkpoints(cfg)
    if cfg.common.fp16 and not cfg.common_eval.path and not torch.cuda.is_available():
        raise WlmError("fp16 training needs a GPU, and torch sees none. Switch off fp16.")


def _require_finite(cfg: Any) -> None:
    """Refuse NaN and infinite options. NaN would pass every check like `if value < 0`."""
    if not any(_NOT_FINITE.search(str(value)) for _, value in _values(OmegaConf.to_container(cfg))):
        return
    # Only an option's type tells a number from a folder named nan. Typing them all is slow.
    with omegaconf_no_object_check():
        typed = copy.deepcopy(cfg)
        if not cfg.common_eval.path:
            add_defaults(typed)
    for name, value in _values(OmegaConf.to_container(typed)):
        is_number = isinstance(value, float) or name.endswith("betas")  # A tuple, written as text.
        if is_number and _NOT_FINITE.search(str(value)):
            raise WlmError(f"{name} is {value}. Give a finite number.")


def _values(options: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each option's full name and value. fairseq keeps older components' in a Namespace."""
    if isinstance(options, Namespace):
        yield from (each for key, value in vars(options).items() for each in _values(value, key))
    elif isinstance(options, dict):
        for key, value in options.items():
            yield from _values(value, f"{name}.{key}" if name else key)
    elif isinstance(options, list | tuple):
        yield from (each for value in options for each in _values(value, name))
    else:
        yield name, options


def _check_checkpoints(cfg: Any) -> None:
    if path := cfg.common_eval.path:
        contents = read_fairseq_checkpoint(Path(path))
        saved = contents["cfg"].task._name
        # fairseq-validate silently uses the checkpoint's task. --task defaults to translation.
        if cfg.task._name not in (saved, "translation"):
            raise WlmError(f"{path} is of the task {saved}. Use that --task, or another --path.")
        # A run of one of fairseq's other tasks is fairseq's own business.
        is_foreign = saved in TASK_REGISTRY and components.is_stock(TASK_REGISTRY[saved])
        if not is_foreign or saved in components.SUPPORTED["task"]:
            require_supported(contents, Path(path))
    options = cfg.checkpoint
    others = [name for name in _RESETS if options[name]]
    others += ["restore_file"] if options.restore_file != "checkpoint_last.pt" else []
    if options.finetune_from_model and others:
        raise WlmError(
            f"finetune_from_model already resets the training state. Remove {others[0]}."
        )

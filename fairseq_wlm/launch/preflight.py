"""Check options before training starts, where fairseq would fail later with a traceback."""

import os
from pathlib import Path
from typing import Any

import torch

from fairseq_wlm.compat.checkpoint_file import read_fairseq_checkpoint
from fairseq_wlm.errors import WlmError

_PATHS = {
    "checkpoint": ("save_dir", "restore_file", "finetune_from_model"),
    "common": ("tensorboard_logdir",),
    "common_eval": ("path",),
}
_RESETS = ("reset_optimizer", "reset_lr_scheduler", "reset_meters", "reset_dataloader")


def expand_paths(cfg: Any) -> None:
    """A shell does not expand the ~ of `checkpoint.save_dir=~/out`."""
    for group, names in _PATHS.items():
        for name in names:
            if cfg[group][name] == "":
                raise WlmError(f"{name} is empty. Give a path, or leave the option out.")
            if (cfg[group][name] or "").startswith("~"):
                cfg[group][name] = str(Path(cfg[group][name]).expanduser())


def check_options(cfg: Any) -> None:
    if cfg.dataset.max_tokens is None and cfg.dataset.batch_size is None:
        raise WlmError("no batch size was given. Add --max-tokens or --batch-size.")
    lowest = {
        "seed": (cfg.common.seed, 0),
        "batch_size": (cfg.dataset.batch_size, 1),
        "max_tokens": (cfg.dataset.max_tokens, 1),
        "num_workers": (cfg.dataset.num_workers, 0),
        "log_interval": (cfg.common.log_interval, 1),
        "update_freq": (min(cfg.optimization.update_freq), 1),
    }
    if cfg.lr_scheduler and cfg.lr_scheduler._name == "inverse_sqrt":
        lowest["warmup_updates"] = (cfg.lr_scheduler.warmup_updates, 1)
    for name, (value, least) in lowest.items():
        if value is not None and value < least:
            raise WlmError(f"{name} is {value}. Give {least} or more.")
    _check_checkpoints(cfg)
    _check_devices(cfg.distributed_training)
    if cfg.common.fp16 and not cfg.common_eval.path and not torch.cuda.is_available():
        raise WlmError("fp16 training needs a GPU, and torch sees none. Switch off fp16.")


def _check_checkpoints(cfg: Any) -> None:
    if path := cfg.common_eval.path:
        saved = read_fairseq_checkpoint(Path(path))["cfg"].task._name
        # fairseq-validate silently uses the checkpoint's task. --task defaults to translation.
        if cfg.task._name not in (saved, "translation"):
            raise WlmError(f"{path} is of the task {saved}. Use that --task, or another --path.")
    options = cfg.checkpoint
    others = [name for name in _RESETS if options[name]]
    others += ["restore_file"] if options.restore_file != "checkpoint_last.pt" else []
    if options.finetune_from_model and others:
        raise WlmError(
            f"finetune_from_model already resets the training state. Remove {others[0]}."
        )


def _check_devices(options: Any) -> None:
    """`infer_init_method` assumes one worker on each local GPU, unless given a rendezvous."""
    has_rendezvous = options.distributed_init_method or options.distributed_port > 0
    wanted, present = options.distributed_world_size, torch.cuda.device_count()
    if not has_rendezvous and "RANK" not in os.environ and wanted > max(present, 1):
        raise WlmError(
            f"distributed_world_size is {wanted}, and this machine has {present} GPUs. Lower it, "
            "and raise update_freq by the same factor to keep the effective batch size."
        )

"""The groups of a run's fairseq config that can affect its model, and the options in each."""

from argparse import Namespace
from typing import Any

from omegaconf import DictConfig, OmegaConf

# fairseq copies such options as lr into several groups. The first is where a user sets them.
GROUPS = (
    *("common", "checkpoint", "distributed_training", "optimization", "dataset"),
    *("task", "model", "criterion", "optimizer", "lr_scheduler", "ema"),
)
PRECISION_OPTIONS = ("fp16", "bf16", "amp", "memory_efficient_fp16", "memory_efficient_bf16")


def options_in(cfg: Any, group: str) -> dict[str, Any]:
    """One group's options as plain values, with the `_name` of its component if it has one."""
    node = cfg.get(group)
    if isinstance(node, Namespace):  # Under `fairseq-train`, it holds the whole command line.
        others = {name for each in cfg.values() if isinstance(each, DictConfig) for name in each}
        others.discard("_name")
        return {name: value for name, value in vars(node).items() if name not in others}
    options: Any = OmegaConf.to_container(node, resolve=True, enum_to_str=True) if node else {}
    return options

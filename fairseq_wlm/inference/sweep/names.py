"""Name each run of a sweep by the options in which the runs differ."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from omegaconf import DictConfig

from fairseq_wlm.training.config_groups import GROUPS, PRECISION_OPTIONS, options_in

Options = Mapping[str, Any]  # By hydra's dotted keys, such as task.drop_share.

# The rest of these groups is about logs, devices and saving.
_PARTLY_COMPARED = {
    "common": ("seed", *PRECISION_OPTIONS),
    "checkpoint": ("finetune_from_model", "restore_file", "best_checkpoint_metric"),
    "distributed_training": ("distributed_world_size",),
}
# Options whose value comes from others unless it is given, with the names of those others.
_DERIVED = {
    "max_tokens_valid": ("max_tokens",),
    "batch_size_valid": ("batch_size",),
    "total_updates": ("max_update", "max_epoch", "max_tokens", "batch_size", "data"),
    "total_num_update": ("max_update",),
    "arch": ("_name",),
    "mask_share": ("keep_share", "rand_share", "insert_share", "drop_share", "extra_shares"),
}


def options_of(cfg: DictConfig) -> dict[str, Any]:
    """The options in a checkpoint's config that can affect its model."""
    options = {}
    groups = set(cfg) - {"_name"}
    for group in GROUPS:
        values = options_in(cfg, group)
        if isinstance(cfg.get(group), Namespace):  # It repeats each group's choice, as in --task.
            values = {name: values[name] for name in values if name not in groups}
        for name in _PARTLY_COMPARED.get(group, values):
            options[f"{group}.{name}"] = values.get(name)
    return options


def differing_options(runs: Sequence[Options]) -> list[dict[str, Any]]:
    """For each run, its values of the options that differ, less those that follow from others."""
    keys: list[str] = []
    all_keys = dict.fromkeys(key for run in runs for key in run)
    # An option must come after those that it may follow from.
    for key in sorted(all_keys, key=lambda k: (_name_of(k) != "_name", _name_of(k) in _DERIVED)):
        group, name = key.split(".", 1)
        sources = [each for each in keys if _name_of(each) in (name, *_DERIVED.get(name, ()))]
        if name == "_name":
            sources = []
        elif f"{group}._name" in keys:  # An architecture's name stands for its whole shape.
            sources.append(f"{group}._name")
        if not _follows_from(key, sources, runs):
            keys.append(key)
    return [{key: run.get(key) for key in keys} for run in runs]


def describe_options(options: Options) -> str:
    """The options as hydra's overrides, such as `task.drop_share=0.2 optimization.lr=0.001`."""
    return " ".join(f"{key}={_as_override(value)}" for key, value in options.items())


def _name_of(key: str) -> str:
    return key.partition(".")[2]


def _follows_from(key: str, sources: Sequence[str], runs: Sequence[Options]) -> bool:
    """Whether all runs that agree in `sources` agree in `key`. With no sources, all must agree."""
    seen: dict[str, Any] = {}
    return all(
        seen.setdefault(repr([run.get(source) for source in sources]), run.get(key)) == run.get(key)
        for run in runs
    )


def _as_override(value: Any) -> str:
    if isinstance(value, list):
        items = ",".join(map(_as_override, value))
        return items if len(value) == 1 else f"[{items}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)

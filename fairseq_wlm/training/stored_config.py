"""Bring a checkpoint up to date as fairseq loads it, whichever command or function asked.

fairseq gives a new option its default only under a model's own name, such as `wlm`, and not under
an architecture's, such as `wlm_tiny`. It also refuses an option that no longer exists.
"""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from fairseq import checkpoint_utils
from fairseq.models import ARCH_MODEL_NAME_REGISTRY, MODEL_DATACLASS_REGISTRY
from fairseq.registry import REGISTRIES
from fairseq.tasks import TASK_DATACLASS_REGISTRY
from omegaconf import MISSING, DictConfig, OmegaConf, open_dict

from fairseq_wlm.runtime.stored.migrations import RETIRED_OPTIONS, migrate_task_state
from fairseq_wlm.training.components import is_stock

# The key, in a loaded checkpoint, of the retired options that its run made use of.
USED_RETIRED_OPTIONS = "used_retired_options"

_stock_upgrade = checkpoint_utils._upgrade_state_dict


def migrate_checkpoints_on_load() -> None:
    """Extend `_upgrade_state_dict`, which `load_checkpoint_to_cpu` calls on every checkpoint."""
    checkpoint_utils._upgrade_state_dict = _upgrade


def _upgrade(contents: dict[str, Any]) -> dict[str, Any]:
    contents = _stock_upgrade(contents)
    state = contents.get("task_state") or {}
    if "format_version" not in state:  # Another program's checkpoint stays as it is.
        return contents
    contents["task_state"] = migrate_task_state(state, "the checkpoint")
    contents[USED_RETIRED_OPTIONS] = _remove_retired_options(contents["cfg"])
    _add_new_options(contents["cfg"])
    return contents


def _remove_retired_options(cfg: DictConfig) -> dict[str, Any]:
    """Return those of them that had any effect."""
    used = {}
    for key, idle_value in RETIRED_OPTIONS.items():
        group, name = key.split(".")
        options = cfg.get(group)
        if isinstance(options, DictConfig) and name in options:
            if options[name] != idle_value:
                used[key] = options[name]
            with open_dict(options):
                del options[name]
    return used


def _add_new_options(cfg: DictConfig) -> None:
    for group, config_class in _plugin_configs(cfg):
        options = cfg[group]
        defaults: Any = OmegaConf.to_container(OmegaConf.structured(config_class))
        # Under `fairseq-train --arch`, the model's options are a Namespace.
        present = set(vars(options) if isinstance(options, Namespace) else options)
        for name, default in defaults.items():
            if name in present or default == MISSING:
                continue
            if isinstance(default, str) and default.startswith("${"):  # As in II("common.seed").
                default = OmegaConf.select(cfg, default[2:-1])
            with open_dict(cfg):
                setattr(options, name, default)


def _plugin_configs(cfg: DictConfig) -> Iterator[tuple[str, type]]:
    """Each group whose component is a plugin's, with the dataclass of that component's options."""
    registries = {group: each["dataclass_registry"] for group, each in REGISTRIES.items()}
    registries |= {"task": TASK_DATACLASS_REGISTRY, "model": MODEL_DATACLASS_REGISTRY}
    for group, config_classes in registries.items():
        name = getattr(cfg.get(group), "_name", None)
        if group == "model":
            name = ARCH_MODEL_NAME_REGISTRY.get(name, name)
        config_class = config_classes.get(name)
        # fairseq is pinned, so its own components gain no options.
        if config_class and not is_stock(config_class):
            yield group, config_class

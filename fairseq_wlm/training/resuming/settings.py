"""Compare the options of two runs.

Every option counts unless it is listed here as harmless, so a new one needs no entry.
"""

from collections.abc import Iterator
from typing import Any

from fairseq.models import ARCH_MODEL_NAME_REGISTRY

from fairseq_wlm.training.config_groups import GROUPS, PRECISION_OPTIONS, options_in
from fairseq_wlm.training.resuming.change import Change, Reset
from fairseq_wlm.training.resuming.inputs import FILE_OPTIONS

# The rest of these groups is about logs, devices and saving.
_PARTLY_COMPARED = {
    "common": ("seed", *PRECISION_OPTIONS),
    "checkpoint": ("best_checkpoint_metric", "maximize_best_checkpoint_metric"),
    "distributed_training": ("distributed_world_size",),
}
_LENGTHS = ("max_update", "max_epoch")
_HARMLESS = {
    # When to stop.
    *(*_LENGTHS, "passes", "stop_time_hours", "stop_min_lr"),
    # Compared by content.
    *("data", "train_subset", "valid_subset", *FILE_OPTIONS),
    # Compared as whole_words.
    "mask_whole_words",
    # Speed.
    *("num_workers", "data_buffer_size", "compile_encoder", "use_plasma_view", "plasma_path"),
    # When to validate, and in what batches.
    *("validate_interval", "validate_interval_updates", "validate_after_updates"),
    *("disable_validation", "ignore_unused_valid_subsets", "max_tokens_valid", "batch_size_valid"),
    # Not read in training.
    *("arch", "no_seed_provided", "gen_subset", "num_shards", "shard_id"),
}
# By the option's name, or else by its group.
_RESETS = {
    **dict.fromkeys(("lr", "lr_scheduler"), Reset.SCHEDULER),
    **dict.fromkeys(("dataset", "update_freq", "distributed_training"), Reset.DATALOADER),
    **dict.fromkeys(("tokens_per_sample", "pack_lines", "sample_break_mode"), Reset.DATALOADER),
    **dict.fromkeys(("checkpoint", "max_valid_steps", "fixed_validation_seed"), Reset.METERS),
    **dict.fromkeys(("optimizer", "crf", *PRECISION_OPTIONS), Reset.OPTIMIZER),
    **dict.fromkeys(("task._name", "model._name", "criterion._name"), Reset.OPTIMIZER),
}


def changed_settings(saved: Any, run: Any, between_epochs: bool) -> list[Change]:
    harmless = set(_HARMLESS)
    if any(saved.optimization[name] != run.optimization[name] for name in _LENGTHS):
        harmless |= {"total_updates", "total_num_update"}  # A schedule ends where the run does.
    if between_epochs and _batches_per_update(saved) == _batches_per_update(run):
        harmless |= {"distributed_world_size", "update_freq"}
    changes: dict[str, Change] = {}
    for group, name, before, now in _pairs(saved, run):
        if name not in harmless and before != now:
            key = f"{group}.{name}"
            reset = _RESETS.get(name, _RESETS.get(group))
            changes.setdefault(name, Change(key, _describe(key, before, now), reset))
    return [*changed_components(saved, run), *changes.values()]


def changed_components(saved: Any, run: Any) -> Iterator[Change]:
    """Another task, model, criterion, optimizer or scheduler."""
    for group in GROUPS:
        if (before := _component(saved, group)) != (now := _component(run, group)):
            key = f"{group}._name"
            yield Change(key, _describe(key, before, now), _RESETS.get(key, _RESETS.get(group)))


def _pairs(saved: Any, run: Any) -> Iterator[tuple[str, str, Any, Any]]:
    """Each option's group and name, with its value then and now."""
    for group in GROUPS:
        if _component(run, group) != _component(saved, group):
            continue
        before, now = options_in(saved, group), options_in(run, group)
        for name in _PARTLY_COMPARED.get(group, now):
            if name != "_name" and name in before and name in now:
                yield group, name, _comparable(name, before[name]), _comparable(name, now[name])


def _component(cfg: Any, group: str) -> str | None:
    """An architecture's name only sets the shape, which is compared in its own right."""
    name = getattr(cfg.get(group), "_name", None)
    return ARCH_MODEL_NAME_REGISTRY.get(name, name) if group == "model" else name


def _comparable(name: str, value: Any) -> Any:
    """Adam's betas may be text, with any brackets and spacing."""
    if name.endswith("betas"):
        return [each.strip() for each in str(value).strip("()[]").split(",")]
    return value


def _describe(name: str, before: Any, now: Any) -> str:
    shown = (",".join(map(str, each)) if isinstance(each, list) else each for each in (before, now))
    return "{} {}, not {}".format(name, *shown)


def _batches_per_update(cfg: Any) -> list[int]:
    workers = cfg.distributed_training.distributed_world_size
    return [workers * batches for batches in cfg.optimization.update_freq]

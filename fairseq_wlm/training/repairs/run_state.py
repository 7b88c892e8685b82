"""Access to training state that fairseq does not pass to a task."""

import sys
from typing import Any

from fairseq import checkpoint_utils
from fairseq.logging import progress_bar
from omegaconf import DictConfig


def whole_config(task_cfg: Any) -> Any | None:
    """The full config, or None outside a run. `tasks.setup_task` passes only the task's part."""
    if not isinstance(task_cfg, DictConfig):
        return None
    root = task_cfg._get_root()
    return root if "checkpoint" in root else None


def early_stopping() -> dict[str, Any]:
    """The best score and patience count, which `should_stop_early` keeps as attributes."""
    train = sys.modules.get("fairseq_cli.train")
    return vars(train.should_stop_early) if train else {}


def forget_previous_run() -> None:
    """Clear what fairseq keeps in globals, which the jobs of a sweep would otherwise share.

    With the last job's best score in `save_checkpoint`, a job may never write checkpoint_best.pt;
    with its writers in `progress_bar`, the curves go to the last job's TensorBoard folder.
    """
    vars(checkpoint_utils.save_checkpoint).pop("best", None)
    early_stopping().clear()
    progress_bar._close_writers()
    progress_bar._tensorboard_writers.clear()

"""Load a checkpoint as a model for inference, on torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils
from torch.overrides import TorchFunctionMode

from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.tasks.correction import CorrectionTask
from fairseq_wlm.text.label_kinds import label_kind

CheckpointLoader = Callable[[Checkpoint, str], Any]

_loaders: list[CheckpointLoader] = []


class _PrivateGenerator(TorchFunctionMode):
    """Initialize weights without torch's global generator. `fork_rng` would rewind every thread."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_random = func.__name__.endswith(("normal_", "uniform_", "randn"))
        own = {"generator": torch.Generator()} if is_random else {}
        return func(*args, **(kwargs or {}) | own)


def register_checkpoint_loader(loader: CheckpointLoader) -> CheckpointLoader:
    """Add a plugin's function of (checkpoint, device), as a decorator.

    It returns None for a checkpoint that is not its own. Otherwise it calls `restore_model`, and
    returns the object for the user, whose `description` names it in messages. If it has a
    `usage`, that sentence is the remedy when a command cannot use it.
    """
    _loaders.append(loader)
    return loader


def restore_model(checkpoint: Checkpoint, device: str, task: Any = None) -> tuple[Any, Any]:
    """The checkpoint's model, ready for inference, and its task, which is built unless given."""
    with _PrivateGenerator():
        try:
            (model,), _, task = checkpoint_utils.load_model_ensemble_and_task(
                [str(checkpoint.path)], task=task, state=checkpoint.contents
            )
        except (KeyError, RuntimeError) as error:
            raise WlmError(
                f"the weights in {checkpoint.path} do not fit its model. Copy it again."
            ) from error
    return model.eval().to(device), task


def load_torch_model(path: Path, device: str = "cpu") -> Any:
    """The model in a checkpoint: a plugin's own, a corrector, a labeler or a language model."""
    try:
        torch.empty(0, device=device)
    except (AssertionError, RuntimeError, TypeError) as error:
        raise WlmError(f"the device {device!r} is not available here. Use cpu.") from error
    checkpoint = Checkpoint.read(path)
    for loader in _loaders:
        if (loaded := loader(checkpoint, device)) is not None:
            return loaded
    if (labels := checkpoint.task_state.labels) and (kind := label_kind(labels)):
        raise WlmError(
            f"{path} is {kind.model_description}, which no plugin loads. Add a loader for it with "
            "`register_checkpoint_loader`."
        )
    model, task = restore_model(checkpoint, device)
    if not isinstance(task, WlmTask):
        raise WlmError(
            f"{path} is of the task {checkpoint.cfg.task._name}, which extends none of "
            "fairseq_wlm's. Add a loader for it with `register_checkpoint_loader`."
        )
    if isinstance(task, CorrectionTask):
        corrector = Corrector.of_model(task.edits_by(model), task.threshold, task.is_simulated)
        corrector.origin = task.task_state.origin
        return corrector
    if task.labels:
        return Labeler(model.backend, model.heads, task.task_state)
    return LanguageModel(model, task)

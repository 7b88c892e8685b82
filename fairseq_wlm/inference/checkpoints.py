"""Load a checkpoint as a model for inference, on torch."""

from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils
from fairseq.data import Dictionary
from fairseq.tasks.language_modeling import LanguageModelingTask
from torch.overrides import TorchFunctionMode

import fairseq_wlm.plugin  # noqa: F401
from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.answerer import Answerer
from fairseq_wlm.inference.causal_model import CausalModel
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.tasks.correction import CorrectionTask


class _PrivateGenerator(TorchFunctionMode):
    """Initialize weights without torch's global generator. `fork_rng` would rewind every thread."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_random = func.__name__.endswith(("normal_", "uniform_", "randn"))
        own = {"generator": torch.Generator()} if is_random else {}
        return func(*args, **(kwargs or {}) | own)


def load_torch_model(
    path: Path, device: str = "cpu"
) -> Labeler | Answerer | LanguageModel | CausalModel | Corrector:
    try:
        torch.empty(0, device=device)
    except (AssertionError, RuntimeError, TypeError) as error:
        raise WlmError(f"the device {device!r} is not available here. Use cpu.") from error
    checkpoint = Checkpoint.read(path)
    vocabulary, stock_task = checkpoint.task_state.vocabulary, None
    if checkpoint.cfg.task._name == "language_modeling":
        dictionary = Dictionary()  # Made here, since fairseq would look for it in the data folder.
        for entry in vocabulary.entries:
            dictionary.add_symbol(entry, overwrite=True)
        stock_task = LanguageModelingTask(checkpoint.cfg.task, dictionary)
    with _PrivateGenerator():
        try:
            (model,), _, task = checkpoint_utils.load_model_ensemble_and_task(
                [str(checkpoint.path)], task=stock_task, state=checkpoint.contents
            )
        except (KeyError, RuntimeError) as error:
            raise WlmError(f"the weights in {path} do not fit its model. Copy it again.") from error
    model.eval().to(device)
    if stock_task:
        return CausalModel(model, vocabulary, checkpoint.cfg.task)
    if isinstance(task, CorrectionTask):
        corrector = Corrector.of_model(task.edits_by(model), task.threshold, task.is_simulated)
        corrector.origin = task.task_state.origin
        return corrector
    if task.labels and task.labels.answers:
        return Answerer(model, task.vocabulary)
    if task.labels:
        return Labeler(model.backend, model.heads, task.task_state)
    return LanguageModel(model, task)

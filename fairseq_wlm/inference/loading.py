"""From a checkpoint file to a model that is ready to use."""

import os
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.data import Dictionary
from fairseq.tasks.language_modeling import LanguageModelingTask

import fairseq_wlm.plugin  # noqa: F401
from fairseq_wlm.correction.edits import Edit, surer_than
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.phrase_table import is_phrase_table, read_phrase_table
from fairseq_wlm.inference.causal_model import CausalModel
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.runtime.corrector import Lists
from fairseq_wlm.tasks.checkpoint import Checkpoint
from fairseq_wlm.tasks.correction import CorrectionTask

_KINDS = {
    Labeler: "fine-tuned",
    LanguageModel: "a language model",
    Corrector: "a corrector",
    CausalModel: "a left-to-right language model",
}


def load_checkpoint(
    path: str | os.PathLike[str], device: str = "cpu"
) -> Labeler | LanguageModel | CausalModel | Corrector:
    if is_phrase_table(Path(path)):
        return Corrector.of_table(*read_phrase_table(Path(path)))
    try:
        torch.empty(0, device=device)
    except (AssertionError, RuntimeError) as error:
        raise WlmError(f"the device {device!r} is not available here. Use cpu.") from error
    checkpoint = Checkpoint.read(Path(path))
    vocabulary, stock_task = checkpoint.task_state.vocabulary, None
    if checkpoint.cfg.task._name == "language_modeling":
        dictionary = Dictionary()  # Made here, since fairseq would look for it in the data folder.
        for entry in vocabulary.entries:
            dictionary.add_symbol(entry, overwrite=True)
        stock_task = LanguageModelingTask(checkpoint.cfg.task, dictionary)
    # Building the model draws its random start, which should not move the caller's generator.
    with torch.random.fork_rng(devices=[]):
        try:
            (model,), _, task = checkpoint_utils.load_model_ensemble_and_task(
                [str(path)], task=stock_task, state=checkpoint.contents
            )
        except (KeyError, RuntimeError) as error:
            raise WlmError(f"the weights in {path} do not fit its model. Copy it again.") from error
    model.eval().to(device)
    if stock_task:
        return CausalModel(model, vocabulary, checkpoint.cfg.task)
    if isinstance(task, CorrectionTask):

        def propose(lists: Lists, threshold: float) -> list[list[Edit]]:
            return [surer_than(threshold, edits) for edits in task.propose(model, lists)]

        return Corrector(propose, task.threshold, model.substitutes_only)
    if task.labels:
        return Labeler(model, task.vocabulary, task.task_state.normalization)
    return LanguageModel(model, task)


def load_labeler(path: Path, device: str = "cpu") -> Labeler:
    loaded = load_checkpoint(path, device)
    if not isinstance(loaded, Labeler):
        raise WlmError(
            f"{path} is {_KINDS[type(loaded)]}, with no intents or slots. "
            "Fine-tune it first, with `wlm train finetune`."
        )
    return loaded


def load_language_model(path: Path, device: str = "cpu") -> LanguageModel:
    loaded = load_checkpoint(path, device)
    if not isinstance(loaded, LanguageModel):
        raise WlmError(
            f"{path} is {_KINDS[type(loaded)]}, and fills no masks. Name a pre-trained model."
        )
    return loaded


def load_corrector(path: Path, device: str = "cpu") -> Corrector:
    loaded = load_checkpoint(path, device)
    if not isinstance(loaded, Corrector):
        raise WlmError(
            f"{path} is {_KINDS[type(loaded)]}, and no corrector. Make one from it with "
            "`wlm train correct`."
        )
    return loaded

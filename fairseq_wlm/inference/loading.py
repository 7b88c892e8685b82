"""Load any stored model. Only a checkpoint needs torch, which is slow to import."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.model_folder import export_in
from fairseq_wlm.formats.stored.phrase_table import is_phrase_table, read_phrase_table
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.runtime.stored.export import read_export
from fairseq_wlm.runtime.stored.names import model_name

if TYPE_CHECKING:
    from fairseq_wlm.inference.language_model import LanguageModel

_Model = TypeVar("_Model")
FileLoader = Callable[[Path], Any]

_file_loaders: list[FileLoader] = []


def register_file_loader(loader: FileLoader) -> FileLoader:
    """Add a plugin's function of a path to `fairseq_wlm.load`, as a decorator.

    It returns the model in a file of its own format, and None for any other path.
    """
    _file_loaders.append(loader)
    return loader


def load_model(path: Path, device: str = "cpu") -> Any:
    """The model in a file of a plugin's format, or in any that `load_checkpoint` reads."""
    for loader in _file_loaders:
        if (loaded := loader(path)) is not None:
            return loaded
    if isinstance(loaded := load_checkpoint(path, device), Labeler):
        loaded.name = model_name(path)
    return loaded


def load_checkpoint(path: str | os.PathLike[str], device: str = "cpu") -> Any:
    """The model in a checkpoint, an export or a phrase table."""
    if is_phrase_table(Path(path)):
        return Corrector.of_table(*read_phrase_table(Path(path)))
    if folder := export_in(Path(path)):
        if device != "cpu":
            raise WlmError(f"{folder} is an export, and runs on a CPU. Name its checkpoint.")
        return load_export(folder)
    from fairseq_wlm.inference.checkpoints import load_torch_model

    return load_torch_model(Path(path), device)


def load_export(folder: Path) -> Labeler | Corrector:
    model = read_export(folder, threads=1, labeler_class=Labeler, corrector_class=Corrector)
    assert isinstance(model, Labeler | Corrector)
    return model


def kind_of(model: Any) -> str:
    """The words for a loaded model in a message, after "PATH is"."""
    return model.description


def _loader(kind: type[_Model], problem: str, remedy: str) -> Callable[..., _Model]:
    def load(path: Path, device: str = "cpu", loaded: object = None) -> _Model:
        loaded = loaded or load_checkpoint(path, device)
        if isinstance(inner := getattr(loaded, "corrector", None), kind):  # An export has both.
            return inner
        if not isinstance(loaded, kind):
            if usage := getattr(loaded, "usage", None):
                raise WlmError(f"{path} is {kind_of(loaded)}. {usage}")
            raise WlmError(f"{path} is {kind_of(loaded)}, {problem}. {remedy}.")
        return loaded

    return load


load_labeler = _loader(
    Labeler, "with no intents or slots", "Fine-tune it first, with `wlm train finetune`"
)
load_corrector = _loader(Corrector, "and no corrector", "Make one from it with `wlm train correct`")


def load_language_model(path: Path, device: str = "cpu") -> "LanguageModel":
    from fairseq_wlm.inference.language_model import LanguageModel

    return _loader(LanguageModel, "and fills no masks", "Name a pre-trained model")(path, device)

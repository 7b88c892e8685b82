"""The folder that `wlm fit` leaves, which stands for its export or its checkpoint."""

from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.runtime.stored.export import is_export

CHECKPOINT, MODEL, DATA = "checkpoint.pt", "model", "data"
RECORD = "fit.json"  # What the model was fitted on, and how far.


def export_in(path: Path) -> Path | None:
    return next(filter(is_export, (path, path / MODEL)), None)


def checkpoint_in(path: Path) -> Path:
    """The checkpoint of a `fit` folder, or else the path itself. An export is refused."""
    places = [path / CHECKPOINT]
    if path.name == MODEL and (path.parent / RECORD).is_file():
        places.append(path.parent / CHECKPOINT)
    found = next(filter(Path.is_file, places), path)
    if is_export(found):
        raise WlmError(f"{path} is an export. Name the checkpoint that it was made from.")
    return found

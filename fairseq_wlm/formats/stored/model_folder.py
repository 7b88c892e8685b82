"""The folder that `wlm fit` leaves, which stands for its checkpoint wherever one is named."""

from pathlib import Path

CHECKPOINT_NAME = "checkpoint.pt"
RECORD = "fit.json"  # Beside the model's folder: what it was fitted on, and how far.


def checkpoint_in(path: Path) -> Path:
    """Any other path stays as it is."""
    inside = (path / CHECKPOINT_NAME, path / "model" / CHECKPOINT_NAME)
    return next(filter(Path.is_file, inside), path)

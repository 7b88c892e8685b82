"""What to call a stored model, in a page or an answer that must not show its whole path."""

from pathlib import Path


def model_name(path: Path) -> str:
    """Its own name with its folder's, since every export of `fit` is called `model`."""
    whole = path.absolute()
    return Path(whole.parent.name, whole.name).as_posix()

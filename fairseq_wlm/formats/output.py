"""Output appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from fairseq_wlm.errors import WlmError


@contextmanager
def staged_folder(
    out: Path,
    overwrite: bool = False,
    own_files: Sequence[str] = (),
    inputs: Iterable[Path] = (),
) -> Iterator[Path]:
    """Yield an empty folder that becomes `out` if the block succeeds.

    `overwrite` replaces only a folder whose files all match `own_files`, and none of which is
    among `inputs`, so that a slip cannot delete other work.
    """
    _require_replaceable(out, overwrite, own_files)
    target = out.resolve()
    for path in inputs:
        if path.resolve().is_relative_to(target):
            raise WlmError(f"{out} holds the input {path}. Name another folder for the output.")
    with _scratch_beside(target) as scratch:
        new = scratch / "new"
        new.mkdir()
        yield new
        if target.exists() and not any(target.iterdir()):
            # It may be a mount point or somebody's working directory, so it stays.
            for child in sorted(new.iterdir()):
                shutil.move(child, target)
            return
        if target.exists():
            target.rename(scratch / "old")
        new.rename(target)


@contextmanager
def staged_file(out: Path, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path whose file becomes `out` if the block succeeds."""
    target = out.resolve()
    if target in (path.resolve() for path in inputs):
        raise WlmError(f"{out} is also the input. Name another file for the output.")
    if out.is_dir():
        raise WlmError(f"{out} is a folder. Name a file for the output.")
    if out.exists() and not overwrite:
        raise WlmError(f"{out} already exists. Add --overwrite to replace it, or name another.")
    with _scratch_beside(target) as scratch:
        yield scratch / "new"
        (scratch / "new").replace(target)


def _require_replaceable(out: Path, overwrite: bool, own_files: Sequence[str]) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise WlmError(f"{out} is a file. Name a folder for the output.")
    if not any(out.iterdir()):
        return
    for path in out.rglob("*"):
        name = path.relative_to(out)
        if not path.is_dir() and not any(fnmatch(name.as_posix(), own) for own in own_files):
            raise WlmError(f"{out} holds other files, such as {name}. Name a new or empty folder.")
    if not overwrite:
        raise WlmError(f"{out} already exists. Add --overwrite to replace it, or name another.")


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """On the same file system as `target`, so that the last step is a rename."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f".{target.name}.partial-", dir=target.parent)
    except OSError as error:
        raise WlmError(
            f"cannot write in {target.parent}: {error.strerror}. Name another place for the output."
        ) from error
    with scratch as path:
        yield Path(path)

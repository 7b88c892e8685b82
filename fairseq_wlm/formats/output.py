"""Output appears whole or not at all, even if the command is killed."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path

from fairseq_wlm.errors import WlmError, explain_failed_write

# In a folder that cannot be renamed, while its files are being moved in.
UNFINISHED = ".unfinished"
_SCRATCH = ".partial-"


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
    target = out.resolve()
    _clear_abandoned(target)
    _require_replaceable(out, overwrite, own_files)
    for path in inputs:
        if path.resolve().is_relative_to(target):
            raise WlmError(f"{out} holds the input {path}. Name another folder for the output.")
    # A mount point or somebody's working directory has to stay.
    stays = target.is_dir() and (
        not _contents(target)
        or target.is_mount()
        or target == Path.cwd().resolve()
        or (target / UNFINISHED).exists()
    )
    with _scratch(target, target if stays else target.parent) as scratch:
        new = scratch / "new"
        new.mkdir()
        yield new
        if not stays:
            if target.exists():
                target.rename(scratch / "old")
            new.rename(target)
            return
        (target / UNFINISHED).touch()
        for child in _contents(target):
            child.rename(scratch / f"old-{child.name}")
        for child in new.iterdir():
            child.rename(target / child.name)
        (target / UNFINISHED).unlink()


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
    _clear_abandoned(target)
    with _scratch(target, target.parent) as scratch:
        yield scratch / "new"
        (scratch / "new").replace(target)


def require_whole(folder: Path) -> None:
    if (folder / UNFINISHED).exists():
        raise WlmError(f"{folder} is unfinished. Run the command that makes it again.")


def _contents(folder: Path) -> list[Path]:
    scratch = f".{folder.resolve().name}{_SCRATCH}"
    return [c for c in folder.iterdir() if c.name != UNFINISHED and not c.name.startswith(scratch)]


def _require_replaceable(out: Path, overwrite: bool, own_files: Sequence[str]) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise WlmError(f"{out} is a file. Name a folder for the output.")
    is_unfinished = (out / UNFINISHED).exists()
    for path in (inner for child in _contents(out) for inner in (child, *child.rglob("*"))):
        name = path.relative_to(out)
        if not path.is_dir() and not any(fnmatch(name.as_posix(), own) for own in own_files):
            raise WlmError(f"{out} holds other files, such as {name}. Name a new or empty folder.")
    if _contents(out) and not (overwrite or is_unfinished):
        raise WlmError(f"{out} already exists. Add --overwrite to replace it, or name another.")


@contextmanager
def _scratch(target: Path, parent: Path) -> Iterator[Path]:
    """On the same file system as `target`, so that the last step is a rename."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f".{target.name}{_SCRATCH}", dir=parent)
    except OSError as error:
        raise WlmError(
            f"cannot write in {parent}: {error.strerror}. Name another place for the output."
        ) from error
    with scratch as path, explain_failed_write(target), Path(path, "lock").open("w") as lock:
        # Unlike flock's, this lock is not inherited by a worker that outlives us.
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.lockf(lock, fcntl.LOCK_EX)
        yield Path(path)


def _clear_abandoned(target: Path) -> None:
    """Remove what killed runs left, and put back an output that one was about to replace."""
    prefix = f".{target.name}{_SCRATCH}"
    for parent in filter(Path.is_dir, (target.parent, target)):
        with suppress(PermissionError):
            for scratch in [child for child in parent.iterdir() if child.name.startswith(prefix)]:
                with suppress(OSError), (scratch / "lock").open("a") as lock:
                    fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if (scratch / "old").exists() and not target.exists():
                        (scratch / "old").rename(target)
                    shutil.rmtree(scratch)

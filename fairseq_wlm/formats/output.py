"""Output appears whole or not at all, even if the command is killed, and has one writer."""

import errno
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path

import filelock

from fairseq_wlm.errors import WlmError, explain_failed_write

logger = logging.getLogger(__name__)

# In a folder that cannot be renamed, while its files are being moved in.
UNFINISHED = ".unfinished"
_SCRATCH = ".partial-"
_RESUMABLE = f"{_SCRATCH}resumable"
_JOB = "job.json"  # In a scratch folder, for as long as its work can be resumed.
_LOCK = ".wlm-lock"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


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
    with _claimed_for_replacing(out):
        require_replaceable(out, overwrite, own_files, inputs)
        stays = _must_stay(target)
        with _scratch(target, target if stays else target.parent) as scratch:
            (scratch / "new").mkdir()
            yield scratch / "new"
            _publish(scratch, target, stays)


@contextmanager
def resumable_folder(
    out: Path,
    job: Mapping[str, object],
    overwrite: bool = False,
    own_files: Sequence[str] = (),
    inputs: Iterable[Path] = (),
) -> Iterator[tuple[Path, Path]]:
    """Yield a folder that becomes `out`, as `staged_folder` does, and another for work files.

    Both outlast a kill or an interrupt, and are yielded as they were to a command with the same
    `job`. That names, in JSON's types, every input and option that the output depends on.
    """
    target = out.resolve()
    with _claimed_for_replacing(out, keep_resumable=True):
        require_replaceable(out, overwrite, own_files, inputs)
        stays = _must_stay(target)
        inside, beside = (each / f".{target.name}{_RESUMABLE}" for each in (target, target.parent))
        scratch = inside if stays else beside
        shutil.rmtree(beside if stays else inside, ignore_errors=True)
        new, work = scratch / "new", scratch / "work"
        try:
            with explain_failed_write(target):
                if not _holds_job(scratch, job):
                    _start_job(scratch, job)
                yield new, work
                (scratch / _JOB).unlink()
                (new / UNFINISHED).unlink()
                _publish(scratch, target, stays)
        except Exception:  # Not an interrupt, after which the work is worth keeping.
            _discard(scratch)
            raise
        _discard(scratch)


def _holds_job(scratch: Path, job: Mapping[str, object]) -> bool:
    """Whether `scratch` has unfinished work of this job. Another job's gets a warning."""
    try:
        earlier = json.loads((scratch / _JOB).read_bytes())
    except (OSError, ValueError):
        return False
    if changed := [name for name in job if earlier.get(name) != job[name]]:
        logger.warning("starting afresh, as the unfinished run differs in %s.", ", ".join(changed))
    return not changed


def _start_job(scratch: Path, job: Mapping[str, object]) -> None:
    _discard(scratch)
    try:
        for folder in (scratch, scratch / "new", scratch / "work"):
            folder.mkdir()
    except OSError as error:
        raise _unwritable(scratch.parent, error) from error
    (scratch / "new" / UNFINISHED).touch()
    (scratch / _JOB).write_text(json.dumps(job), encoding="ascii")


def _discard(scratch: Path) -> None:
    with suppress(OSError):
        (scratch / _JOB).unlink()  # First, so that a half-deleted folder is never resumed.
    shutil.rmtree(scratch, ignore_errors=True)


def _must_stay(target: Path) -> bool:
    """Whether the folder is filled in place: it may be a mount point or a working directory."""
    return target.is_dir() and (
        not _contents(target)
        or target.is_mount()
        or target == Path.cwd().resolve()
        or (target / UNFINISHED).exists()
    )


def _publish(scratch: Path, target: Path, stays: bool) -> None:
    """Put the folder `new` of `scratch` in the place of `target`, or its files if that stays."""
    new = scratch / "new"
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
    with _claimed_for_replacing(out):
        if out.exists() and not overwrite:
            raise WlmError(f"{out} already exists. Add --overwrite to replace it, or name another.")
        with _scratch(target, target.parent) as scratch:
            yield scratch / "new"
            (scratch / "new").replace(target)


@contextmanager
def claimed_folder(out: Path, part: str = "") -> Iterator[None]:
    """Keep other commands out of a folder that is written in place. Each `part` has a lock."""
    is_new = not out.exists()
    try:
        with _locked(out / f"{_LOCK}{part}", out):
            yield
    except BaseException:
        if is_new:
            with suppress(OSError):  # It stays if anything was written.
                out.rmdir()
        raise


def require_whole(folder: Path) -> None:
    if (folder / UNFINISHED).exists():
        raise WlmError(f"{folder} is unfinished. Run the command that makes it again.")


def _contents(folder: Path) -> list[Path]:
    passing = (UNFINISHED, _LOCK, f".{folder.resolve().name}{_SCRATCH}")
    return [child for child in folder.iterdir() if not child.name.startswith(passing)]


def require_replaceable(
    out: Path, overwrite: bool, own_files: Sequence[str], inputs: Iterable[Path]
) -> None:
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
    for path in inputs:
        if path.resolve().is_relative_to(out.resolve()):
            raise WlmError(f"{out} holds the input {path}. Name another folder for the output.")


@contextmanager
def _claimed_for_replacing(out: Path, keep_resumable: bool = False) -> Iterator[None]:
    """Lock an output: beside it, safe from a rename, unless that place is not ours."""
    target = out.resolve()
    is_inside = target.is_dir() and (target.is_mount() or not os.access(target.parent, os.W_OK))
    file = target / _LOCK if is_inside else target.parent / f".{target.name}{_LOCK}"
    with _locked(file, out) as is_alone:
        if is_alone:
            _clear_abandoned(target, keep_resumable)
        yield


@contextmanager
def _locked(file: Path, out: Path) -> Iterator[bool]:
    """Yield whether the lock is held. The kernel holds it, so it ends with the process."""
    lock = filelock.FileLock(file, timeout=0, fallback_to_soft=False)
    with ExitStack() as stack:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(lock)
        except filelock.Timeout:
            raise WlmError(
                f"{out} is in use by another command. Wait for that to end, or name another place."
            ) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise _unwritable(file.parent, error) from error
            logger.warning("%s cannot be locked there. Let no other command write it.", out)
        # Removed before it is released, so that it is never another command's lock that goes.
        stack.callback(file.unlink, missing_ok=True)
        yield lock.is_locked


@contextmanager
def _scratch(target: Path, parent: Path) -> Iterator[Path]:
    """A scratch path on the file system of `target`, so that the last step is a rename."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix=f".{target.name}{_SCRATCH}", dir=parent)
    except OSError as error:
        raise _unwritable(parent, error) from error
    with scratch as path, explain_failed_write(target):
        yield Path(path)


def _unwritable(folder: Path, error: OSError) -> WlmError:
    return WlmError(
        f"cannot write in {folder}: {error.strerror}. Name another place for the output."
    )


def _clear_abandoned(target: Path, keep_resumable: bool) -> None:
    """Remove what killed runs left, and put back an output that one was about to replace."""
    prefix = f".{target.name}{_SCRATCH}"
    for parent in filter(Path.is_dir, (target.parent, target)):
        with suppress(PermissionError):
            for scratch in [child for child in parent.iterdir() if child.name.startswith(prefix)]:
                with suppress(OSError):
                    if keep_resumable and (scratch / _JOB).exists():
                        continue
                    (scratch / _JOB).unlink(missing_ok=True)
                    if (scratch / "old").exists() and not target.exists():
                        (scratch / "old").rename(target)
                    shutil.rmtree(scratch)

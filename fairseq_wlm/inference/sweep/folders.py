"""Find the runs in a sweep's folder, and the checkpoint of each. This needs no torch.

Our recipes put each job directly in the sweep's `save_dir`. Under hydra's own layout, a job has a
numbered folder, with its `save_dir` somewhere inside. So runs are looked for at any depth.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.model_folder import CHECKPOINT, RECORD, export_in

BEST, LAST = "checkpoint_best.pt", "checkpoint_last.pt"
_SWEEP_RECORD = "multirun.yaml"  # hydra writes it in a sweep's folder.
_JOB_FILES = ("train.log", "hydra_train.log", ".hydra", RECORD, "checkpoint*.pt")


@dataclass(frozen=True)
class Run:
    folder: Path
    checkpoint: Path  # For a `fit` folder, its export.


@dataclass(frozen=True)
class Sweep:
    path: Path
    runs: list[Run]
    without_checkpoint: list[Path]  # Jobs that failed, or have yet to save.


def find_sweep(path: Path) -> Sweep | None:
    """The sweep in a folder of run folders. None for a file, a single run or a `fit` folder."""
    if not path.is_dir() or export_in(path) or (path / CHECKPOINT).is_file():
        return None
    # A sweep may have been given the `save_dir` of a single run.
    if _is_job(path) and not (path / _SWEEP_RECORD).is_file():
        return None
    runs = [Run(path, checkpoint)] if (checkpoint := _checkpoint_of(path)) else []
    without_checkpoint = []
    for folder in _subfolders(path):
        jobs = list(_jobs_in(folder, frozenset([path.resolve()])))
        runs += [Run(job, checkpoint) for job in jobs if (checkpoint := _checkpoint_of(job))]
        without_checkpoint += [job for job in jobs or [folder] if not _checkpoint_of(job)]
    if runs:
        return Sweep(path=path, runs=runs, without_checkpoint=without_checkpoint)
    if any(map(_is_job, without_checkpoint)):
        names = ", ".join(str(job.relative_to(path)) for job in without_checkpoint)
        raise WlmError(f"no run in {path} has {BEST} or {LAST}: {names}. See their logs.")
    return None


def _jobs_in(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    """The innermost job folders in `folder`. `ancestors` ends a cycle of symbolic links."""
    if folder.resolve() in ancestors:
        return
    inner = []
    if not (_checkpoint_of(folder) or (folder / RECORD).is_file()):
        ancestors |= {folder.resolve()}
        inner = [job for each in _subfolders(folder) for job in _jobs_in(each, ancestors)]
    if inner:
        yield from inner
    elif _is_job(folder):
        yield folder


def _subfolders(folder: Path) -> list[Path]:
    """The visible subfolders, with hydra's numbered ones in numerical order."""
    found = (each for each in folder.iterdir() if each.is_dir() and not each.name.startswith("."))
    return sorted(found, key=lambda each: (int(each.name) if each.name.isdecimal() else -1, each))


def _is_job(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _JOB_FILES)


def _checkpoint_of(folder: Path) -> Path | None:
    if (folder / CHECKPOINT).is_file():
        return export_in(folder) or folder / CHECKPOINT
    return next(filter(Path.is_file, (folder / BEST, folder / LAST)), None)

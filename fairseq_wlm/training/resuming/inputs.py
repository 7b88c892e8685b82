"""Compare the files that two runs read. It is by content, so that files may be moved."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fairseq.tasks import TASK_REGISTRY
from fairseq.utils import split_paths

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import DOMAIN, PHRASES, open_shards
from fairseq_wlm.training.components import is_stock
from fairseq_wlm.training.resuming.change import Change, Reset

Fingerprints = Mapping[str, str]

TRAINING, VALIDATION, PRETRAINED = "training data", "validation data", "finetune_from_model"
# The options of a task that name a file or folder, beside `data`.
FILE_OPTIONS = ("noise_profile", "confusion_set", "clean_text")

_SPLIT_ENDINGS = (".bin", ".idx", ".labels.jsonl", ".pairs.jsonl")


def fingerprint_inputs(run: Any) -> dict[str, str]:
    """A fingerprint for each input of the run that is given and exists."""
    names = (TRAINING, VALIDATION, PRETRAINED, *FILE_OPTIONS)
    files = {name: [path for path in _files_of(name, run) if path.is_file()] for name in names}
    return {name: _fingerprint(paths) for name, paths in files.items() if paths}


def presumed_inputs(saved: Any, inputs: Fingerprints) -> Fingerprints:
    """Fingerprints for a checkpoint that recorded only its inputs' paths.

    They are of the files at those paths or, if those have moved, of this run's `inputs`.
    """
    names = [name for name in (TRAINING, VALIDATION) if name in inputs]
    names += [name for name in FILE_OPTIONS if getattr(saved.task, name, None)]
    presumed = {name: inputs.get(name, "") for name in names}
    try:
        return presumed | fingerprint_inputs(saved)
    except WlmError:  # The data has been moved.
        return presumed


def changed_inputs(
    saved: Any, before: Fingerprints, run: Any, now: Fingerprints
) -> Iterator[Change]:
    for name, reset in ((TRAINING, Reset.DATALOADER), (VALIDATION, Reset.METERS)):
        if before.get(name) != now.get(name):
            was = "" if saved.task.data == run.task.data else f" (from {saved.task.data})"
            yield Change(name, f"other {name}{was} than task.data={run.task.data} holds", reset)
    for name in FILE_OPTIONS:
        if before.get(name) != now.get(name):
            yield _other_file(f"task.{name}", *(getattr(c.task, name, None) for c in (saved, run)))
    # A resumed run does not read this file, so it may be gone, or be left out.
    old, new = saved.checkpoint.finetune_from_model, run.checkpoint.finetune_from_model
    if PRETRAINED in before and PRETRAINED in now:
        is_same = before[PRETRAINED] == now[PRETRAINED]
    else:
        is_same = not new or (old and Path(old).resolve() == Path(new).resolve())
    if not is_same:
        yield _other_file(PRETRAINED, old, new)


def _other_file(name: str, old: str | None, new: str | None) -> Change:
    if old == new:
        return Change(name, f"another {name} than {new} holds now")
    return Change(name, f"{name} {old}, not {new}")


def _fingerprint(files: Sequence[Path]) -> str:
    digest = hashlib.sha256(repr([file.stat().st_size for file in files]).encode())
    for file in files:
        with file.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:16]


def _files_of(name: str, run: Any) -> list[Path]:
    if name in (TRAINING, VALIDATION):
        return _data_files(name, run)
    if not (given := getattr(run.checkpoint if name == PRETRAINED else run.task, name, None)):
        return []
    if name == "clean_text":
        return _split_files([shard.path for shard in open_shards(given)], "train")
    return [Path(given).expanduser()]


def _data_files(name: str, run: Any) -> list[Path]:
    # One of fairseq's own tasks takes folders that only fairseq can read.
    if is_stock(TASK_REGISTRY[run.task._name]):
        folders = [Path(part) for part in split_paths(run.task.data)]
    else:
        folders = [shard.path for shard in open_shards(run.task.data)]
    if name == VALIDATION:  # Only the first subset chooses the best checkpoint.
        return _split_files(folders[:1], run.dataset.valid_subset.split(",")[0])
    symbols = [*sorted(folders[0].glob("dict*.txt")), folders[0] / PHRASES, folders[0] / DOMAIN]
    return [*symbols, *_split_files(folders, run.dataset.train_subset)]


def _split_files(folders: Sequence[Path], split: str) -> list[Path]:
    starts = (f"{split}.", f"noisy-{split}.")
    return [
        path
        for folder in folders
        for path in sorted(folder.glob("*"))
        if path.name == split  # fairseq's raw format.
        or (path.name.startswith(starts) and path.name.endswith(_SPLIT_ENDINGS))
    ]

"""Write and copy checkpoint files atomically."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils
from fairseq.file_io import PathManager

from fairseq_wlm.errors import explain_failed_write

_stock_save = checkpoint_utils.torch_persistent_save


def copy_checkpoints_atomically() -> None:
    """`save_checkpoint` writes one file safely, then copies it over the others in place.

    After a failed write, `torch_persistent_save` retries by appending to the same file.
    """
    checkpoint_utils.PathManager = _AtomicCopies
    checkpoint_utils.torch_persistent_save = _save


def _save(contents: Any, filename: str, async_write: bool = False) -> None:
    if async_write or "://" in filename:
        _stock_save(contents, filename, async_write)
        return
    with _replacing(filename) as partial, partial.open("wb") as file:
        torch.save(contents, file)


class _AtomicCopies(PathManager):
    @staticmethod
    def copy(src_path: str, dst_path: str, overwrite: bool = False) -> bool:
        if "://" in dst_path:
            return PathManager.copy(src_path, dst_path, overwrite)
        with _replacing(dst_path) as partial:
            shutil.copyfile(src_path, partial)
        return True


@contextmanager
def _replacing(path: str) -> Iterator[Path]:
    partial = Path(f"{path}.tmp")
    try:
        with explain_failed_write(path):
            yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

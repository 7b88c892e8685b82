"""Have every checkpoint file appear whole or not at all."""

import shutil
from pathlib import Path

from fairseq import checkpoint_utils
from fairseq.file_io import PathManager


def copy_checkpoints_atomically() -> None:
    """`save_checkpoint` writes one file safely, then copies it over the others in place."""
    checkpoint_utils.PathManager = _AtomicCopies


class _AtomicCopies(PathManager):
    @staticmethod
    def copy(src_path: str, dst_path: str, overwrite: bool = False) -> bool:
        if "://" in dst_path:
            return PathManager.copy(src_path, dst_path, overwrite)
        partial = Path(f"{dst_path}.tmp")
        try:
            shutil.copyfile(src_path, partial)
            partial.replace(dst_path)
        finally:
            partial.unlink(missing_ok=True)
        return True

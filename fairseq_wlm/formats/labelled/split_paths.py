"""Find a data set's splits in its folder, by their names."""

import logging
import re
from collections.abc import Callable, Collection
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.collector import SPLIT_NAMES
from fairseq_wlm.formats.output import require_whole

logger = logging.getLogger(__name__)


def find_splits(
    source: Path,
    required: Collection[str] = ("train", "valid"),
    is_ignored: Callable[[Path], bool] = lambda path: False,
) -> dict[str, Path]:
    """Map `train`, `valid` and `test` to their paths in `source`.

    A split is a folder with its name, such as `dev/`, or else a file such as `atis.dev.iob`.
    """
    if not source.is_dir():
        raise WlmError(f"{source} is not a folder. Name the one that holds train/ and dev/.")
    require_whole(source)
    splits = {}
    for split, named in named_as_splits(source).items():
        names, found = SPLIT_NAMES[split], [each for each in named if not is_ignored(each)]
        exact = [each for each in found if each.name.lower().partition(".")[0] in names]
        if len(chosen := exact or found) > 1:
            raise WlmError(
                f"{source} has both {chosen[0].name} and {chosen[1].name}. Keep one of them, or "
                "name the one to read."
            )
        if chosen:
            splits[split] = chosen[0]
        elif split in required:
            raise WlmError(
                f"{source} has no {split} folder or file. Name a labelled file, a folder with "
                "seq.in, or one that holds train and dev."
            )
    kinds = {path.suffix for path in splits.values() if path.is_file()}
    for other in _children(source):
        if other.is_file() and other.suffix in kinds and other not in splits.values():
            logger.warning("%s is not read as a split. To use it, name it.", other)
    return splits


def named_as_splits(source: Path) -> dict[str, list[Path]]:
    """The candidates for each split: folders with its name, or else files with it in theirs."""
    children, named = _children(source), {}
    for split, names in SPLIT_NAMES.items():
        folders = [each for each in children if each.is_dir() and each.name.lower() in names]
        files = (each for each in children if each.is_file())
        words = ((file, {*re.split(r"[\W_]", file.name.lower())}) for file in files)
        named[split] = folders or [file for file, its in words if its & {*names}]
    return named


def _children(source: Path) -> list[Path]:
    return [child for child in sorted(source.iterdir()) if not child.name.startswith(".")]

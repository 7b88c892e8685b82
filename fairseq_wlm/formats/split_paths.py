"""Find a data set's splits in its folder, by their names."""

import logging
import re
from collections.abc import Collection
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.annotated.collector import SPLIT_NAMES
from fairseq_wlm.formats.output import require_whole

logger = logging.getLogger(__name__)


def find_splits(source: Path, required: Collection[str] = ("train", "valid")) -> dict[str, Path]:
    """By fairseq's names: folders such as `dev/`, or else files such as `atis.dev.iob`."""
    if not source.is_dir():
        raise WlmError(f"{source} is not a folder. Name the one that holds train/ and dev/.")
    require_whole(source)
    children = [child for child in sorted(source.iterdir()) if not child.name.startswith(".")]
    named = {name for names in SPLIT_NAMES.values() for name in names}
    folders = [child for child in children if child.is_dir() and child.name.lower() in named]
    candidates = folders or [child for child in children if child.is_file()]
    splits = {}
    for split, names in SPLIT_NAMES.items():
        found = [each for each in candidates if {*re.split(r"[\W_]", each.name.lower())} & {*names}]
        exact = [each for each in found if each.name.lower().partition(".")[0] in names]
        if len(chosen := exact or found) > 1:
            raise WlmError(
                f"{source} has both {chosen[0].name} and {chosen[1].name}. Keep one of them, or "
                "name the one to read."
            )
        if chosen:
            splits[split] = chosen[0]
            for other in sorted({*found} - {*chosen}):
                logger.warning("%s is not read, since %s is the %s split.", other, *chosen, split)
        elif split in required:
            raise WlmError(
                f"{source} has no {split} folder or file. Name a labelled file, a folder with "
                "seq.in, or one that holds train and dev."
            )
    return splits

"""Read MASSIVE, SLURP and CLINC150 as they are published, into records for each split."""

import json
import tarfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError

Records = list[dict[str, Any]]
Splits = dict[str, Records]

SPLITS = ("train", "dev", "test")


def massive_splits(archive: Path, name: str) -> Splits:
    """The member `name`, divided by `partition`. Nothing is extracted to disk."""
    with tarfile.open(archive, "r|gz") as members:
        for member in members:
            if member.name == name and member.isfile() and (file := members.extractfile(member)):
                records = _json_lines(file)
                return {s: [each for each in records if each["partition"] == s] for s in SPLITS}
    raise WlmError(f"{archive.name} has no file {name}. Give another --language.")


def slurp_splits(folder: Path) -> Splits:
    """Each intent becomes scenario_action, as in SLURP's scorer. Some are published otherwise."""
    splits = {}
    for ours, theirs in zip(SPLITS, ("train", "devel", "test"), strict=True):
        with (folder / f"{theirs}.jsonl").open("rb") as file:
            records = _json_lines(file)
        splits[ours] = [r | {"intent": f"{r['scenario']}_{r['action']}"} for r in records]
    return splits


def clinc150_splits(file: Path) -> Splits:
    """Each split ends with its requests that are out of scope, whose intent is `oos`."""
    lists = json.loads(file.read_bytes())
    return {
        ours: [{"text": text, "intent": intent} for text, intent in lists[s] + lists[f"oos_{s}"]]
        for ours, s in zip(SPLITS, ("train", "val", "test"), strict=True)
    }


def _json_lines(lines: Iterable[bytes]) -> Records:
    return [json.loads(line) for line in lines if line.strip()]

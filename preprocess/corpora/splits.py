"""The download of a corpus that is kept as a file of JSON Lines for each split."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.preprocess.corpora.fetching import fetch

Records = list[dict[str, Any]]
Splits = dict[str, Records]

SPLITS = ("train", "dev", "test")
# What a folder's splits were made from, and their sums. Hidden, so that nothing reads it as data.
_RECEIPT = ".download"


def download_splits(
    out: Path, *, corpus: str, address: str, sha256: dict[str, str], read: Callable[[Path], Splits]
) -> Path:
    """Fetch the files of `sha256`, and write what `read` finds in them. A complete copy stays."""
    source, receipt = " ".join([corpus, *sha256.values()]), out / _RECEIPT
    if receipt.is_file() and receipt.read_bytes() == _receipt(source, out):
        return out
    with (
        staged_folder(out, overwrite=True, own_files=[_RECEIPT]) as folder,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for name, digest in sha256.items():
            url = f"{address.rstrip('/')}/{name}"
            fetch(url, Path(scratch, name), f"sha256:{digest}", show_progress=True)
        for split, records in read(Path(scratch)).items():
            lines = "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in records)
            (folder / f"{split}.jsonl").write_bytes(lines.encode())
        (folder / _RECEIPT).write_bytes(_receipt(source, folder))
    return out


def json_records(lines: Iterable[bytes]) -> Records:
    return [json.loads(line) for line in lines if line.strip()]


def _receipt(source: str, folder: Path) -> bytes:
    files = filter(Path.is_file, (folder / f"{split}.jsonl" for split in SPLITS))
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    return f"# {source}\n{''.join(sums)}".encode()

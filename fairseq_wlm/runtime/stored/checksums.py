"""An export's checksums. onnxruntime loads a graph with damaged weights, and answers wrongly."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from ...errors import WlmError

CHECKSUMS = "SHA256SUMS"  # As `sha256sum --check` reads it.


def write_checksums(folder: Path, names: Iterable[str]) -> None:
    lines = (f"{_digest(folder / name)}  {name}\n" for name in names)
    (folder / CHECKSUMS).write_text("".join(lines), encoding="ascii")


def require_checksums(folder: Path, names: Iterable[str]) -> None:
    """Refuse the export unless each named file is as it was written."""
    try:
        lines = (folder / CHECKSUMS).read_text(encoding="ascii").splitlines()
        recorded = {name: digest for digest, name in map(str.split, lines)}
        expected = {name: recorded[name] for name in names}
    except (KeyError, OSError, ValueError) as error:
        raise missing_or_damaged(folder / CHECKSUMS) from error
    for name, digest in expected.items():
        if not (folder / name).is_file():
            raise missing_or_damaged(folder / name)
        if _digest(folder / name) != digest:
            raise WlmError(
                f"{folder / name} is damaged or was edited: it fails its checksum. "
                "Copy the export again, or export the model again."
            )


def missing_or_damaged(path: Path) -> WlmError:
    return WlmError(f"{path} is missing or damaged. Copy the export again.")


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()

"""A cell is one cached `wlm` command, in a folder named by a hash of everything it depends on."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import fairseq_wlm.preprocess

DONE = "done"
STDOUT, STDERR = "stdout.txt", "stderr.txt"


@dataclass(frozen=True)
class Input:
    """A user's file or folder, fingerprinted by its content rather than its path."""

    path: Path
    prefix: str = ""

    def __str__(self) -> str:
        return f"{self.prefix}{self.path.resolve()}"

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.prefix.encode())
        for file in _files_under(self.path):
            digest.update(f"{file.relative_to(self.path)} {file.stat().st_size}\n".encode())
            with file.open("rb") as stream:
                while block := stream.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()


@dataclass(frozen=True)
class Output:
    """A path in a cell's folder. If `cell` is None, that is the cell whose argument this is."""

    cell: "Cell | None"
    name: str
    prefix: str = ""

    @property
    def fingerprint(self) -> str:
        return f"{self.prefix}{self.cell.fingerprint if self.cell else ''}/{self.name}"


Source = Input | Output
Argument = str | Source


@dataclass(frozen=True, eq=False)
class Cell:
    name: str
    arguments: Sequence[Argument]
    piped: Sequence[Source] = ()  # Splits whose words go to its standard input.
    recipe: str = ""  # The recipe YAML that the command reads, for the fingerprint.

    @cached_property
    def fingerprint(self) -> str:
        parts = [each if isinstance(each, str) else each.fingerprint for each in self._everything]
        described = json.dumps([_code_fingerprint(), self.recipe, *parts])
        return hashlib.sha256(described.encode()).hexdigest()[:12]

    @property
    def folder(self) -> Path:
        """The cell's folder, relative to the experiment's so that the experiment can be moved."""
        return Path("cells", f"{re.sub('[^a-z0-9]+', '-', self.name.lower())}-{self.fingerprint}")

    @property
    def needs(self) -> list["Cell"]:
        return [each.cell for each in self._everything if isinstance(each, Output) and each.cell]

    @property
    def command(self) -> list[str]:
        return [
            f"{each.prefix}{(each.cell or self).folder / each.name}"
            if isinstance(each, Output)
            else str(each)
            for each in self.arguments
        ]

    @property
    def _everything(self) -> list[Argument]:
        return [*self.arguments, *self.piped]


def locate(source: Source, root: Path) -> Path:
    if isinstance(source, Input):
        return source.path
    assert source.cell is not None
    return root / source.cell.folder / source.name


def with_needs(cells: Sequence[Cell]) -> list[Cell]:
    """The cells and their dependencies, each once, in topological order."""
    ordered: dict[Path, Cell] = {}
    for cell in cells:
        ordered |= {each.folder: each for each in [*with_needs(cell.needs), cell]}
    return list(ordered.values())


@cache
def _code_fingerprint() -> str:
    """A hash of the package's source, except the experiment and report code, which no cell runs."""
    folders = (*fairseq_wlm.__path__, *fairseq_wlm.preprocess.__path__)
    files = {file for folder in folders for file in Path(folder).resolve().rglob("*.py")}
    own = ("experiments", "report")
    sources = sorted(file.read_bytes() for file in files if file.parent.name not in own)
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    children = (child for child in sorted(path.iterdir()) if not child.name.startswith("."))
    return [file for child in children for file in _files_under(child)]

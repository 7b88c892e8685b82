"""CSV and TSV with a header, as spreadsheets and programs save them."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fairseq_wlm.errors import LineError

# For each role, the headings that it goes by, best first, in lower case and with _ for spaces.
Headings = Mapping[str, Sequence[str]]

_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 10
_LONGEST_HEADER = 100_000

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    first_row: int  # The number of lines above it.
    delimiter: str
    columns: Mapping[str, int]  # By role.
    width: int


def find_header(
    lines: Sequence[str], headings: Headings, required: Collection[str]
) -> Layout | None:
    """It may have a title above it, and columns that are not wanted."""
    filled = (row for row in enumerate(lines, 1) if row[1].strip(f"{_DELIMITERS} "))
    for number, line in islice(filled, _MOST_TITLE_LINES):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True)
            )
            names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            columns = {
                role: names.index(found[0])
                for role, known in headings.items()
                if (found := [name for name in known if name in names])
            }
            if columns.keys() >= set(required):
                return Layout(number, delimiter, columns, len(cells))
    return None


def read_rows(
    path: Path, lines: Sequence[str], layout: Layout, required: str = ""
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line number, cells by role) for each row that is not empty or the header again."""
    header = lines[layout.first_row - 1] if layout.first_row else None
    for number, cells in _split(path, lines, layout):
        if not "".join(cells).strip() or lines[number - 1] == header:
            continue
        if "".join(cells[layout.width :]).strip():
            raise LineError(
                path,
                number,
                f"{len(cells)} cells in a table of {layout.width} columns. "
                f"Put quotes around text that holds {layout.delimiter!r}.",
            )
        if len(cells) <= layout.columns.get(required, -1):
            raise LineError(path, number, f"the row has no {required} cell. Complete or remove it.")
        cells += [""] * (layout.width - len(cells))
        yield number, {role: cells[column].strip() for role, column in layout.columns.items()}


def _split(path: Path, lines: Sequence[str], layout: Layout) -> list[tuple[int, list[str]]]:
    body, first = lines[layout.first_row :], layout.first_row + 1
    ended = (line + "\n" for line in body)
    reader = csv.reader(ended, delimiter=layout.delimiter, strict=True, skipinitialspace=True)
    rows, number = [], first
    try:
        for cells in reader:
            if layout.delimiter == "\t" and any("\t" in c and "\n" in c for c in cells):
                raise csv.Error("a stray quote took in whole rows")
            rows.append((number, cells))
            number = first + reader.line_num
    except csv.Error as error:
        if layout.delimiter == "\t":  # Most programs write TSV with no quoting.
            return [(number, line.split("\t")) for number, line in enumerate(body, first)]
        problem = "a quoted cell does not end where it should. Double any quotes within it."
        raise LineError(path, number, problem) from error
    return rows

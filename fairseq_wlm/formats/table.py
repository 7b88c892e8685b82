"""CSV and TSV, as spreadsheets and programs save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.columns import KNOWN_NAMES, TEXTS, column_name, has_any

_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 10
_LONGEST_HEADER = 100_000
_ID_THEN_CELL = re.compile(r'"?([\w./-]{1,500})"?([,;|])(?!\d{3}\b)')

csv.field_size_limit(2**31 - 1)


class Layout(NamedTuple):
    first_row: int  # The number of lines above it.
    delimiter: str
    names: Sequence[str]


def find_header(lines: Sequence[str], least_known: int = 2) -> Layout | None:
    """The first row that names a text, among `least_known` columns. A title may be above it."""
    filled = (row for row in enumerate(lines, 1) if row[1].strip(f"{_DELIMITERS} "))
    for number, line in islice(filled, _MOST_TITLE_LINES):
        for delimiter in _DELIMITERS:
            heading = line[:_LONGEST_HEADER].rstrip(f"{delimiter} ")
            cells = next(csv.reader([heading], delimiter=delimiter, skipinitialspace=True))
            names = list(map(column_name, cells))
            if has_any(names, TEXTS) and len(KNOWN_NAMES & {*names}) >= least_known:
                return Layout(number, delimiter, names)
    return None


def keyed_layout(lines: Sequence[str]) -> tuple[Layout, list[str]] | None:
    """For a table with no header, whose every row may be an id and a text; and those ids."""
    filled = [line for line in lines if line.strip()]
    starts = [match for line in filled if (match := _ID_THEN_CELL.match(line))]
    if not filled or len(starts) < len(filled):
        return None
    return Layout(0, starts[0][2], ["id", "text"]), [match[1] for match in starts]


def read_rows(path: Path, lines: Sequence[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, cells) for each row that is not empty or the header again."""
    header, width = lines[layout.first_row - 1] if layout.first_row else None, len(layout.names)
    for number, cells in _split(path, lines, layout):
        if "".join(cells[width:]).strip():
            raise LineError(
                path,
                number,
                f"{len(cells)} cells in a table of {width} columns. "
                f"Put quotes around text that holds {layout.delimiter!r}.",
            )
        if "".join(cells).strip() and lines[number - 1] != header:
            yield number, [cell.strip() for cell in cells[:width]]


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

"""CSV and TSV, as spreadsheets and programs save them."""

import ast
import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.columns import KNOWN_NAMES, TEXTS, column_name, has_any

_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 10
_LONGEST_HEADER = 100_000
_ID_THEN_CELL = re.compile(r'"?([\w./-]{1,500})"?([,;|])(?!\d{3}\b)')
# Most programs write TSV with no quoting, and spreadsheets quote whole cells. So a cell is quoted
# only if its quotes are all in place, and one that spans lines must not take in another row's tab.
_QUOTED = r'"[^"\n]*(?:""[^"\n]*)*"|"[^"\t]*(?:""[^"\t]*)*"'
_TAB_CELL = re.compile(rf"(?: *({_QUOTED}) *|([^\t\n]*))([\t\n])")
_STRING = re.compile(r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\"""")

csv.field_size_limit(2**31 - 1)

Rows = list[tuple[int, list[str]]]  # Each with its line number.


class Layout(NamedTuple):
    first_row: int  # The number of lines above it.
    delimiter: str
    names: Sequence[str]


def find_header(
    lines: Sequence[str], least_known: int = 2, wanted: Collection[str] = ()
) -> Layout | None:
    """The first row with the `wanted` columns, or else with a text among `least_known` columns.

    A title may be above it.
    """
    filled = (row for row in enumerate(lines, 1) if row[1].strip(f"{_DELIMITERS} "))
    for place, (number, line) in enumerate(islice(filled, _MOST_TITLE_LINES)):
        for delimiter in _DELIMITERS:
            heading = line[:_LONGEST_HEADER].rstrip(f"{delimiter} ")
            cells = next(csv.reader([heading], delimiter=delimiter, skipinitialspace=True))
            names = list(map(column_name, cells))
            if wanted:
                is_header = {*wanted} <= {*names}
            else:
                is_header = has_any(names, TEXTS) and len(KNOWN_NAMES & {*names}) >= least_known
                # In a single column of utterances, one of them may be "wrong".
                is_header &= len(names) > 1 or place == 0 or not lines[number - 2].strip(",; \t")
            if is_header:
                if len(names) == 1:  # Its delimiter shows only where an empty column follows.
                    delimiter = next((each for each in _DELIMITERS if each in line), "\t")
                return Layout(number, delimiter, names)
    return None


def keyed_layout(lines: Sequence[str]) -> tuple[Layout, list[str]] | None:
    """The layout and the ids of a table with no header, if each row may be an id and a text."""
    filled = [line for line in lines if line.strip()]
    starts = [match for line in filled if (match := _ID_THEN_CELL.match(line))]
    if not filled or len(starts) < len(filled):
        return None
    return Layout(0, starts[0][2], ["id", "text"]), [match[1] for match in starts]


def has_several_columns(lines: Sequence[str], delimiters: str = _DELIMITERS) -> bool:
    """Whether one of `delimiters` cuts each line into as many cells, and not as prose is cut."""
    filled = [line for line in lines if line.strip(f"{_DELIMITERS} ")]
    for delimiter in delimiters:
        rows = list(csv.reader((line[:_LONGEST_HEADER] for line in filled), delimiter=delimiter))
        is_full = any(len([*filter(str.strip, row)]) > 1 for row in rows)
        is_prose = delimiter != "\t" and all(f"{delimiter} " in line for line in filled[:1])
        if is_full and not is_prose and len({*map(len, rows)}) == 1:
            return True
    return False


def single_column(lines: Sequence[str]) -> list[tuple[int, str]]:
    """The line number and text of each row of a sheet that has one column and no header."""
    rows = split_tabs([line.rstrip("\t") for line in lines])
    return [(number, "\t".join(cells)) for number, cells in rows]


def read_rows(path: Path, lines: Sequence[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, cells) for each row that is not empty or the header again."""
    header, width = lines[layout.first_row - 1] if layout.first_row else None, len(layout.names)
    body, first = lines[layout.first_row :], layout.first_row + 1
    is_tabbed = layout.delimiter == "\t"
    rows = split_tabs(body, first) if is_tabbed else _split_csv(path, body, first, layout.delimiter)
    for number, cells in rows:
        if "".join(cells[width:]).strip():
            raise LineError(
                path,
                number,
                f"{len(cells)} cells in a table of {width} columns. "
                f"Put quotes around text that holds {layout.delimiter!r}.",
            )
        if "".join(cells).strip() and lines[number - 1] != header:
            yield number, [cell.strip() for cell in cells[:width]]


def split_tabs(lines: Sequence[str], first: int = 1) -> Rows:
    rows: Rows = []
    cells, number = [], first
    for in_quotes, bare, end in _TAB_CELL.findall("".join(line + "\n" for line in lines)):
        cells.append(in_quotes[1:-1].replace('""', '"') if in_quotes else bare)
        if end == "\n":
            rows.append((number, cells))
            cells, number = [], number + 1 + sum(cell.count("\n") for cell in cells)
    return rows


def quoted(cell: str) -> str:
    """A cell with the quotes that `split_tabs` needs to read it back unchanged."""
    return '"{}"'.format(cell.replace('"', '""')) if cell.lstrip().startswith('"') else cell


def listed(cell: str) -> Any:
    """The list that pandas wrote into a cell, as Python or numpy prints it; or else the cell."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell
    with suppress(MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        # numpy leaves out the commas, so Python would run its strings together.
        if not _STRING.sub("", cell[1:-1]).strip(", \n"):
            return list(map(ast.literal_eval, _STRING.findall(cell)))
        if "{" in cell:
            return list(ast.literal_eval(re.sub(r"\}\s*\n\s*\{", "}, {", cell)))
        return list(map(float, cell[1:-1].replace(",", " ").split()))
    return cell


def _split_csv(path: Path, lines: Sequence[str], first: int, delimiter: str) -> Rows:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    rows, number = [], first
    try:
        for cells in reader:
            rows.append((number, cells))
            number = first + reader.line_num
    except csv.Error as error:
        problem = "a quoted cell does not end where it should. Double any quotes within it."
        raise LineError(path, number, problem) from error
    return rows

"""The rows of a table, or the objects of a JSON file, as named fields that know their line."""

from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_wlm.errors import LineError
from fairseq_wlm.formats.columns import TEXTS, Column, column_name, has_any
from fairseq_wlm.formats.detection import Format
from fairseq_wlm.formats.json_lines import read_values
from fairseq_wlm.formats.table import find_header, keyed_layout, listed, read_rows

_OF_LISTS = {"hypotheses", "nbest", "n_best", "alternatives"} | {
    name
    for column in (Column.TOKENS, Column.SCORES, Column.TAGS, Column.ENTITIES)
    for name in column.value.split()
}


class Record(NamedTuple):
    path: Path
    line: int
    fields: dict[str, Any]  # By `column_name`. A cell that a short row lacks is None.

    @classmethod
    def of(cls, path: Path, line: int, value: Any) -> "Record":
        """The record of a JSON value, which may also be a bare text or list of hypotheses."""
        if isinstance(value, str | list | None):
            value = {"hypotheses" if isinstance(value, list) else "text": value}
        if not isinstance(value, dict):
            raise LineError(path, line, "not a JSON object. Give each utterance as one.")
        # Of two fields with one name, the first counts.
        fields = {column_name(name): each for name, each in reversed(value.items())}
        if "utt" in fields and has_any(fields.keys() - {"utt"}, {*TEXTS} - {Column.MARKED}):
            fields["utt_id"] = fields.pop("utt")  # Kaldi's name for an id, and MASSIVE's for text.
        return cls(path, line, fields)

    def get(self, column: Column) -> Any:
        given = (self.fields.get(name) for name in column.value.split())
        return next((value for value in given if value is not None), None)

    def error(self, problem: str) -> LineError:
        return LineError(self.path, self.line, problem)


def read_records(
    path: Path, lines: Sequence[str], form: Format, wanted: Collection[str] = ()
) -> list[Record]:
    """Read a table or JSON as records. `wanted` names columns that the header must have."""
    if form not in (Format.CSV, Format.TSV):
        return [Record.of(path, *each) for each in read_values(path, lines)]
    keyed = keyed_layout(lines)
    layout = find_header(lines, wanted=wanted) or find_header(lines, 1) or (keyed and keyed[0])
    if not layout:
        raise LineError(path, 1, "no header that we know. Name the columns, as in id,text,intent.")
    repeated = [name in layout.names[:place] for place, name in enumerate(layout.names)]
    names = [f"{n}" if repeated[n] else name for n, name in enumerate(layout.names)]
    return [
        Record.of(path, number, dict(zip_longest(names, map(_cell_value, names, cells))))
        for number, cells in read_rows(path, lines, layout)
    ]


def _cell_value(name: str, cell: str) -> Any:
    """A cell's value. In a column of text, `[1]` is text, and only a list of strings is a list."""
    value = listed(cell)
    if isinstance(value, list) and name not in _OF_LISTS:
        return value if value and all(isinstance(each, str | dict) for each in value) else cell
    return value


def names_in(records: Iterable[Record]) -> set[str]:
    return {name for record in records for name in record.fields}

"""Show sentences one above another, word by word, wrapped to the terminal."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fairseq_wlm.terminal import printable

# The colours of the paper's Figure 1.
_COLOURS = {"MASK": "blue", "KEEP": "blue", "RAND": "blue", "INSERT": "green", "DROP": "red"}

Column = tuple[Sequence[str | None], str | None]  # A cell for each row, and its operation.


def show_columns(console: Console, row_names: Sequence[str], columns: Iterable[Column]) -> None:
    rows: list[Text] = []
    margin = max(map(len, row_names)) + 2
    for cells, operation in columns:
        shown = [printable(cell or "") for cell in cells]
        width = max(map(cell_len, shown)) + 1
        if not rows or rows[-1].cell_len + width > console.width:
            rows += [Text(name.ljust(margin)) for name in row_names]
        colour = _COLOURS.get(operation or "")
        for row, cell in zip(rows[-len(row_names) :], shown, strict=True):
            row.append(cell, style=colour and f"bold {colour}")
            row.append(" " * (width - cell_len(cell)))
    for number, row in enumerate(rows, 1):
        row.rstrip()
        console.print(row, soft_wrap=True, end="\n" if number % len(row_names) else "\n\n")

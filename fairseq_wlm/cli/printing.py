"""Print results: as JSON for programs, or as aligned columns for people."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fairseq_wlm.terminal import UNPRINTABLE, printable
from fairseq_wlm.text.transcript import Transcript

_CAPITALS = {"f1": "F1", "wer": "WER"}


def print_json(*values: Any) -> None:
    """Print each value as a line of JSON."""
    for value in values:
        line = json.dumps(value, ensure_ascii=False)
        print(UNPRINTABLE.sub(lambda character: f"\\u{ord(character[0]):04x}", line))
    sys.stdout.flush()


def with_id(transcript: Transcript, result: Mapping[str, Any]) -> Mapping[str, Any]:
    return result if transcript.id is None else {"id": transcript.id, **result}


def print_lines(texts: Iterable[str]) -> None:
    """Print each text as a line. Control characters are escaped only for a terminal."""
    for text in texts:
        line = text.replace("\r", " ").replace("\n", " ")
        print(printable(line) if sys.stdout.isatty() else line)


def print_table(rows: Sequence[Sequence[Any]]) -> None:
    """Print a table, whose first column holds names and whose others hold figures."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for name, *figures in cells:
        aligned = (figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True))
        print(name.ljust(widths[0]), *aligned, sep="  ")


def print_scores(scores: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(scores)
    else:
        print_table(list(named_scores(scores).items()))


def named_scores(scores: Mapping[str, Any]) -> dict[str, Any]:
    """The scores that a table shows, under their headings."""
    if "exact_match" in scores:  # As SQuAD's and CMRC's leaderboards give them.
        scores = {key: f"{v:.3f}" if isinstance(v, float) else v for key, v in scores.items()}
    if scores.keys() & {"accuracy", "pearson"}:  # A sentence task has no use for the others.
        scores = {key: value for key, value in scores.items() if "_" not in key}
    words = ([_CAPITALS.get(word, word) for word in name.split("_")] for name in scores)
    names = (" ".join(each).replace("slu ", "SLU-") for each in words)
    return dict(zip(names, scores.values(), strict=True))


def print_spelling(scores: Mapping[str, Any]) -> None:
    rows = (
        [f"{level}, {convention}", *scores[convention][level].values()]
        for convention in ("official", "strict")
        for level in ("detection", "correction")
    )
    print_table([["by sentence", "accuracy", "precision", "recall", "F1"], *rows])
    print()
    print_scores({"false_positive_rate": scores["false_positive_rate"], **scores["counts"]}, False)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.2f}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))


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

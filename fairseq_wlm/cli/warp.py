"""`wlm warp`."""

from typing import TYPE_CHECKING, Annotated

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text
from typer import Option

from fairseq_wlm.cli.options import AsJson, InputFile
from fairseq_wlm.cli.report import print_json
from fairseq_wlm.formats.lines import STANDARD_INPUT, read_checked_lines

if TYPE_CHECKING:
    from fairseq_wlm.text.word_warp import WordWarp

# The colours of the paper's Figure 1.
_COLOURS = {"MASK": "blue", "KEEP": "blue", "RAND": "blue", "INSERT": "green", "DROP": "red"}


def warp(
    file: InputFile = STANDARD_INPUT,
    seed: Annotated[int, Option(help="The same seed gives the same warps.")] = 1,
    warp_rate: Annotated[float, Option(help="Fraction of words selected.")] = 0.15,
    mask_share: Annotated[float, Option(help="Of those, the fraction masked.")] = 0.6,
    keep_share: Annotated[float, Option(help="Kept, and still predicted.")] = 0.1,
    rand_share: Annotated[float, Option(help="Replaced at random.")] = 0.1,
    insert_share: Annotated[float, Option(help="Insertions.")] = 0.1,
    drop_share: Annotated[float, Option(help="Dropped.")] = 0.1,
    as_json: AsJson = False,
) -> None:
    """Show what pre-training does to your words, and what the model must answer."""
    from fairseq_wlm.text.warp_rates import WarpRates
    from fairseq_wlm.text.word_warp import warp_words

    rates = WarpRates(warp_rate, mask_share, keep_share, rand_share, insert_share, drop_share)
    console = Console()
    for index, line in enumerate(read_checked_lines(file)):
        warped = warp_words(line.split(), rates, seed, index)
        if as_json:
            print_json(warped)
        else:
            _show(console, warped)


def _show(console: Console, warped: "WordWarp") -> None:
    """Targets above their inputs and operations below, wrapped to the terminal."""
    rows: list[Text] = []
    for cells in zip(warped["targets"], warped["input"], warped["operations"], strict=True):
        shown = ["".join(c if c.isprintable() else "?" for c in cell or "") for cell in cells]
        width = max(map(cell_len, shown)) + 1
        if not rows or rows[-1].cell_len + width > console.width:
            rows += [Text(f"{name:<11}", end="\n") for name in ("target", "input", "operation")]
        for row, cell in zip(rows[-3:], shown, strict=True):
            colour = _COLOURS.get(cells[2] or "")
            row.append(cell, style=colour and f"bold {colour}")
            row.append(" " * (width - cell_len(cell)))
    for number, row in enumerate(rows, 1):
        row.rstrip()
        console.print(row, soft_wrap=True, end="\n" if number % 3 else "\n\n")

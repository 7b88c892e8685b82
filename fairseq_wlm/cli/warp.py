"""`wlm warp`."""

from typing import Annotated

from rich.console import Console
from typer import Option

from fairseq_wlm.cli.columns import show_columns
from fairseq_wlm.cli.options import AsJson, InputFile
from fairseq_wlm.cli.report import print_json
from fairseq_wlm.formats.lines import STANDARD_INPUT, read_checked_lines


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
    from fairseq_wlm.warping.rates import WarpRates
    from fairseq_wlm.warping.words import warp_words

    rates = WarpRates(warp_rate, mask_share, keep_share, rand_share, insert_share, drop_share)
    console = Console()
    for index, line in enumerate(read_checked_lines(file)):
        warped = warp_words(line.split(), rates, seed, index)
        if as_json:
            print_json(warped)
        else:
            cells = zip(warped["targets"], warped["input"], warped["operations"], strict=True)
            rows = "target", "input", "operation"
            show_columns(console, rows, zip(cells, warped["operations"], strict=True))

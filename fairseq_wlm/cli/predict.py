"""`wlm predict`."""

from typing import Annotated

from typer import Option

from fairseq_wlm.cli.options import CheckpointPath, Device, InputFile
from fairseq_wlm.cli.report import print_json
from fairseq_wlm.formats.lines import STANDARD_INPUT, read_checked_blocks


def predict(
    checkpoint: CheckpointPath,
    file: InputFile = STANDARD_INPUT,
    reject_below: Annotated[
        float, Option(metavar="P", help="Give no intent where its confidence is lower.")
    ] = 0,
    device: Device = "cpu",
) -> None:
    """Print the intent and slots of each line, as a line of JSON."""
    blocks = read_checked_blocks(file)
    from fairseq_wlm.inference.labeler import CHUNK_SIZE
    from fairseq_wlm.inference.loading import load_labeler

    labeler = load_labeler(checkpoint, device)
    for lines in blocks:
        for start in range(0, len(lines), CHUNK_SIZE):
            print_json(*labeler.predict(lines[start : start + CHUNK_SIZE], reject_below))

"""`wlm predict`."""

import sys

from fairseq_wlm.cli.options import CheckpointPath, Device, InputFile
from fairseq_wlm.cli.report import print_json
from fairseq_wlm.formats.lines import STANDARD_INPUT, read_checked_lines


def predict(
    checkpoint: CheckpointPath, file: InputFile = STANDARD_INPUT, device: Device = "cpu"
) -> None:
    """Print the intent and slots of each line, as a line of JSON."""
    lines = read_checked_lines(file)
    from fairseq_wlm.inference.loading import load_labeler

    labeler = load_labeler(checkpoint, device)
    is_typed = file == STANDARD_INPUT and sys.stdin.isatty()
    for prediction in map(labeler.predict, lines) if is_typed else labeler.stream(lines):
        print_json(prediction)

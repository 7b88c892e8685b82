"""`wlm predict`."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

from fairseq_wlm.cli.options import CheckpointPath, Device, InputFile, Stream
from fairseq_wlm.cli.report import print_json
from fairseq_wlm.formats.labelled import LabelledFormat, read_file, recognise
from fairseq_wlm.formats.lines import STANDARD_INPUT, read_checked_blocks


def predict(
    checkpoint: CheckpointPath,
    file: InputFile = STANDARD_INPUT,
    reject_below: Annotated[
        float, Option(metavar="P", help="Give no intent where its confidence is lower.")
    ] = 0,
    device: Device = "cpu",
    stream: Stream = None,
) -> None:
    """Print the intent and slots of each line, as a line of JSON.

    For a sentence task, FILE may also be GLUE's or CLUE's. A pair has a tab between its sentences.
    """
    blocks = read_checked_blocks(file)
    from fairseq_wlm.inference.labeler import CHUNK_SIZE
    from fairseq_wlm.inference.loading import load_labeler

    labeler = load_labeler(checkpoint, device)
    if stream:
        labeler.use_stream(stream)
    for lines in _texts(file, blocks) if labeler.labels.metric else blocks:
        for start in range(0, len(lines), CHUNK_SIZE):
            print_json(*labeler.predict(lines[start : start + CHUNK_SIZE], reject_below))


def _texts(file: Path, blocks: Iterator[list[str]]) -> Iterator[list[str]]:
    """The sentences of a task's own file; or else the lines as they come."""
    head = next(blocks, [])
    if recognise(head) not in (LabelledFormat.GLUE, LabelledFormat.CLUE):
        return chain([head], blocks)
    rows = read_file(file, [*head, *chain.from_iterable(blocks)])[1].rows
    sides = ((each.words, each.second) for each in (row.utterance for row in rows))
    return iter([["\t".join(" ".join(s) for s in pair if s is not None) for pair in sides]])

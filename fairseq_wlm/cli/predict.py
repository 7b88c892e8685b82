"""`wlm predict` and `fill`."""

import logging
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from fairseq_wlm.cli import options
from fairseq_wlm.cli.options import (
    AsJson,
    CheckpointPath,
    Columns,
    Device,
    InputFile,
    Plain,
    Stream,
)
from fairseq_wlm.cli.printing import print_json, print_table, with_id
from fairseq_wlm.extensions.questions.formats import read_questions
from fairseq_wlm.extensions.questions.replies import as_submitted
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.lines import STANDARD_INPUT, is_pipe
from fairseq_wlm.formats.recordings import recordings_at
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.transcripts import stream_transcripts
from fairseq_wlm.terminal import printable
from fairseq_wlm.text.transcript import Transcript

logger = logging.getLogger(__name__)


def predict(
    checkpoint: CheckpointPath,
    file: InputFile = STANDARD_INPUT,
    reject_below: Annotated[
        float | None, Option(metavar="P", help="Act on no request or answer that is less likely.")
    ] = None,
    device: Device = "cpu",
    stream: Stream = None,
    plain: Plain = False,
    columns: Columns = None,
    values: options.Values = None,
    corrector: options.CorrectorPath = None,
    now: options.Now = None,
    hypotheses: options.Hypotheses = None,
    explain: Annotated[bool, Option("--explain", help="Say why each reading won.")] = False,
) -> None:
    """Print the request in each utterance or n-best list, as a line of JSON.

    With a recogniser, FILE may be audio, or a folder of it.
    For a sentence task, FILE may also be GLUE's or CLUE's. A pair has a tab between its sentences.
    Answers to questions are printed as the task's official script takes them.
    """
    from fairseq_wlm.extensions.questions.answerer import QuestionAnswerer
    from fairseq_wlm.inference.loading import load_checkpoint, load_corrector, load_labeler
    from fairseq_wlm.runtime.cores import forked_map
    from fairseq_wlm.runtime.labeler import CHUNK_SIZE, WORKER_CHUNK_SIZE

    read_as = ReadAs.of_flags(plain, columns)
    model = load_checkpoint(checkpoint, device)
    if isinstance(model, QuestionAnswerer):
        flags = {"--plain": plain, "--columns": columns, "--values": values, "--now": now}
        others = {"--corrector": corrector, "--hypotheses": hypotheses, "--explain": explain}
        options.refuse({**flags, **others}, f"{checkpoint} answers questions")
        if stream:
            model.use_stream(stream)
        questions = read_questions(Source(file))
        for line in as_submitted(questions, model.replies(questions, reject_below)):
            print_json(line)
        return
    labeler = load_labeler(checkpoint, device, model)
    if stream:
        labeler.use_stream(stream)
    if values:
        labeler.add_values(values)
    if corrector:
        labeler.use_corrector(load_corrector(corrector, device))
    # A folder may hold transcripts beside their recordings, which is all that some models can read.
    if (recordings := recordings_at(file)) and (labeler.listener or not file.is_dir()):
        for_text = {"--plain": plain, "--columns": columns, "--hypotheses": hypotheses}
        options.refuse(for_text, f"{file} is audio")
        for each in recordings:
            answer = labeler.predict(each.path, reject_below, now=now, explain=explain)
            print_json({"id": each.id, **answer})
        return

    def answered(chunk: Sequence[Transcript]) -> list[Mapping[str, Any]]:
        answers = labeler.answers(
            file, chunk, hypotheses, reject_below=reject_below, now=now, explain=explain
        )
        return list(map(with_id, chunk, answers))

    # Workers read ahead, and a pipe's writer may be waiting for each answer.
    workers, size = (
        (0, WORKER_CHUNK_SIZE) if labeler.can_fork and not is_pipe(file) else (1, CHUNK_SIZE)
    )
    chunks = (
        part.transcripts[start : start + size]
        for part in stream_transcripts(file, read_as, has_tabs=labeler.labels.reads_pairs)
        for start in range(0, len(part.transcripts), size)
    )
    for answers in forked_map(answered, chunks, workers):
        print_json(*answers)


def fill(
    checkpoint: CheckpointPath,
    text: Annotated[str, Argument(help="With <mask> for each piece to fill in.")],
    top: Annotated[int, Option(min=1, help="Candidates for each mask.")] = 5,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Fill in masks, and mark the words that look inserted."""
    from fairseq_wlm.inference.loading import load_language_model

    model = load_language_model(checkpoint, device)
    filling = model.fill(text, top)
    if not model.knows_insertions:
        logger.info("This model was not trained with INSERT, so it cannot spot insertions.")
    if not filling["masks"]:
        logger.info("The text has no <mask>, so there is nothing to fill in.")
    if as_json:
        print_json(filling)
        return
    marked, shown, text = Text(), 0, printable(text)
    for word in filling["insertions"]:
        marked.append(text[shown : word["start"]]).append(
            f"[+{printable(word['word'])}+]", "bold green"
        )
        shown = word["end"]
    Console(soft_wrap=True).print(marked.append(text[shown:]))
    for word in filling["insertions"]:
        print(f"inserted: {printable(word['word'])} ({word['probability']:.1%})")
    for number, mask in enumerate(filling["masks"], 1):
        print(f"\nmask {number}")
        print_table(
            [[f"  {each['piece']}", f"{each['probability']:.1%}"] for each in mask["candidates"]]
        )

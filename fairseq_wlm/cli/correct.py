"""`wlm correct` and `wlm phrase-table`."""

import sys
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.text import Text
from typer import Option

from fairseq_wlm.cli import options
from fairseq_wlm.cli.printing import print_json, print_lines, with_id
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.detection import AnyFormat, Format
from fairseq_wlm.formats.lines import STANDARD_INPUT
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.formats.stored.phrase_table import (
    write_phrase_table,
)
from fairseq_wlm.formats.transcripts import stream_transcripts
from fairseq_wlm.inference.corrector import choose_threshold
from fairseq_wlm.inference.loading import load_corrector
from fairseq_wlm.runtime.correction.phrase_table import PhraseTable
from fairseq_wlm.runtime.corrector import Correction
from fairseq_wlm.terminal import printable

_WITH_ID: dict[AnyFormat | None, str] = {Format.KALDI: "{id} {text}", Format.TRN: "{text} ({id})"}


def correct(
    checkpoint: options.CheckpointPath,
    file: options.InputFile = STANDARD_INPUT,
    diff: Annotated[bool, Option("--diff", help="Show what was removed and added.")] = False,
    threshold: options.Threshold = None,
    hypotheses: options.Hypotheses = None,
    plain: options.Plain = False,
    columns: options.Columns = None,
    device: options.Device = "cpu",
    as_json: options.AsJson = False,
    change_quantities: options.ChangeQuantities = False,
) -> None:
    """Print each line, or each n-best list's best hypothesis, corrected."""
    if diff and as_json:
        raise WlmError("--diff is for people and --json for programs. Give one of them.")
    read_as = ReadAs.of_flags(plain, columns)
    corrector, console = load_corrector(checkpoint, device), Console(soft_wrap=True)
    corrector.changes_quantities = change_quantities
    for part in stream_transcripts(file, read_as):
        lists = [
            each.hypotheses[:hypotheses] or [each.best_hypothesis] for each in part.transcripts
        ]
        for each, result in zip(part.transcripts, corrector.correct(lists, threshold), strict=True):
            if as_json:
                print_json(with_id(each, result))
            elif diff:
                console.print(_marked(result))
            else:
                line = _WITH_ID.get(part.form, "{text}")
                print_lines([line.format(id=each.id, text=result["corrected"])])
        sys.stdout.flush()


def phrase_table(
    train: options.TrainingPairs,
    out: Annotated[Path, Option("--out", metavar="FILE", help="The table to write, as JSON.")],
    valid: options.PairFiles = None,
    train_reference: options.References = None,
    valid_reference: options.References = None,
    seed: options.Seed = 1,
    overwrite: options.Overwrite = False,
    plain: options.Plain = False,
    columns: options.Columns = None,
) -> None:
    """Learn phrase replacements from pairs: a baseline that correct and evaluate take as CKPT."""
    from fairseq_wlm.preprocess.pairs import read_splits

    sources = {"train": train, "valid": valid or []}
    references = {"train": train_reference or [], "valid": valid_reference or []}
    inputs = [path for paths in (*sources.values(), *references.values()) for path in paths]
    with staged_file(out, overwrite, inputs) as file:
        splits = read_splits(sources, references, seed, ReadAs.of_flags(plain, columns))
        table = PhraseTable.learn(splits["train"])
        wer, threshold = choose_threshold(table, splits["valid"])
        write_phrase_table(file, table, threshold)
    print(f"Wrote {out}. At the threshold {threshold}, validation WER is {wer:.2f}.")


def _marked(result: Correction) -> Text:
    """The text with its edits marked as by `git diff --word-diff`, which needs no colour."""
    text, marked, done = result["text"], Text(), 0
    for edit in result["edits"]:
        marked.append(printable(text[done : edit["start"]]))
        if edit["original"]:
            marked.append(f"[-{printable(edit['original'])}-]", "red")
        if edit["replacement"]:
            marked.append(f"{{+{printable(edit['replacement'])}+}}", "green")
        done = edit["end"]
    return marked.append(printable(text[done:]))

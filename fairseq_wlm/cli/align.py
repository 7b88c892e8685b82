"""`wlm align`."""

from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Argument, Option

from fairseq_wlm.cli.options import (
    AsJson,
    Columns,
    Language,
    Normalize,
    NormalizeNumbers,
    Overwrite,
    Plain,
)
from fairseq_wlm.cli.printing import print_json, print_scores, print_table, show_columns
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.transcripts import TranscriptFormat
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.metrics.word_errors import commonest_confusions, count_errors
from fairseq_wlm.preprocess.align import AlignedPair, align_pairs, write_aligned
from fairseq_wlm.terminal import printable
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.words import DEFAULT_LANGUAGE

_Format = Annotated[TranscriptFormat | None, Option(help="If it is not recognised rightly.")]
_MARKS = {"RAND": "S", "DROP": "D", "INSERT": "I"}


def align(
    reference: Annotated[Path, Argument(help="What was said: a labelled split, or text.")],
    hypotheses: Annotated[Path, Argument(help="What the recogniser heard.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the hypotheses as a labelled split.")
    ] = None,
    profile: Annotated[
        Path | None, Option(metavar="FILE", help="Write a noise profile, for training.")
    ] = None,
    normalize: Normalize = False,
    normalize_numbers: NormalizeNumbers = False,
    show: Annotated[int, Option(metavar="N", min=0, help="Alignments with errors to show.")] = 5,
    top: Annotated[int, Option(metavar="N", min=0, help="Confusions to list.")] = 10,
    by_order: Annotated[bool, Option("--by-order", help="Pair in order, ignoring ids.")] = False,
    reference_format: _Format = None,
    hypotheses_format: _Format = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    plain: Plain = False,
    columns: Columns = None,
    language: Language = DEFAULT_LANGUAGE,
) -> None:
    """Count a recogniser's errors, and carry labels over to its output.

    Either side is plain lines, Kaldi's text, sclite's trn, STM or CTM, a table, subtitles, a
    recogniser's JSON, or a folder with a file for each utterance.
    """
    normalization = Normalization.of_flags(normalize, normalize_numbers, language)
    pairs = read_pairs(
        reference,
        hypotheses,
        reference_format=reference_format,
        hypotheses_format=hypotheses_format,
        by_order=by_order,
        read_as=ReadAs.of_flags(plain, columns),
        key=lambda word: " ".join(normalization.apply([word]).tokens),
    )
    aligned = align_pairs(pairs, normalization, language)
    write_aligned(
        aligned, out=out, profile=profile, overwrite=overwrite, inputs=[reference, hypotheses]
    )

    alignments = [pair.alignment for pair in aligned]
    errors = count_errors(alignments, forgiven=sum(pair.forgiven for pair in pairs))
    confusions = commonest_confusions(alignments, top)
    if as_json:
        print_json({**errors, "confusions": confusions})
        return
    for pair in [pair for pair in aligned if any(pair.alignment.errors())][:show]:
        _show(pair)
    if confusions:
        rows = (
            [f"{each['said'] or '*'} -> {each['heard'] or '*'}", each["count"]]
            for each in confusions
        )
        print_table([["said -> heard", "times"], *rows])
        print()
    print_scores(errors, as_json=False)


def _show(pair: AlignedPair) -> None:
    print(f"utterance {printable(pair.name)}")
    columns = (
        (
            (step.said or "*", step.heard or "*", _MARKS.get(step.operation.name)),
            step.operation.name,
        )
        for step in pair.alignment.steps()
    )
    show_columns(Console(), ("said", "heard", "error"), columns)

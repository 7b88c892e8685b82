"""`wlm import-hf`, `import-fairseq`, `shrink`, `export-hf` and `export-onnx`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.cli import options
from fairseq_wlm.cli.options import CheckpointPath, OutFolder, Overwrite

logger = logging.getLogger(__name__)

OutCheckpoint = Annotated[Path, Option("--out", metavar="CKPT", help="The checkpoint to write.")]


def import_hf(
    name: Annotated[str, Argument(metavar="NAME_OR_DIR", help="A name on the hub, or a folder.")],
    out: OutCheckpoint,
    overwrite: Overwrite = False,
) -> None:
    """Convert a Hugging Face BERT, RoBERTa, DistilBERT, XLM-R or ELECTRA."""
    from fairseq_wlm.conversion.import_hf import import_hf

    import_hf(name, out, overwrite)
    _report(out)


def import_fairseq(
    checkpoint: CheckpointPath,
    dictionary: Annotated[Path, Option("--dict", metavar="FILE", help="The model's dict.txt.")],
    out: OutCheckpoint,
    spm: Annotated[Path | None, Option(metavar="MODEL", help="Its SentencePiece model.")] = None,
    gpt2_bpe: Annotated[
        Path | None, Option(metavar="DIR", help="Or its encoder.json and vocab.bpe.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert a RoBERTa from stock fairseq, keeping its ids."""
    from fairseq_wlm.conversion.import_fairseq import import_fairseq

    import_fairseq(checkpoint, dictionary, out, spm, gpt2_bpe, overwrite)
    _report(out)


def shrink(
    checkpoint: CheckpointPath,
    data: Annotated[Path, Option(help="The labelled data that it was trained on.")],
    out: OutCheckpoint,
    layers: Annotated[int, Option(min=1, help="The student's.")] = 3,
    heads: Annotated[int, Option(min=1, help="Of attention. Each adds 32 to the width.")] = 4,
    vocab_size: Annotated[
        int | None, Option(min=1000, help="At most.  [default: 12000; 20000 if multilingual]")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a small encoder from a fine-tuned model, to distil that model into."""
    from fairseq_wlm.extensions.distillation.student import shrink

    shrink(checkpoint, data, out, layers=layers, heads=heads, size=vocab_size, overwrite=overwrite)
    _report(out)


def export_hf(checkpoint: CheckpointPath, out: OutFolder, overwrite: Overwrite = False) -> None:
    """Write a model for transformers' stock classes.

    A fine-tuned model gives two folders: DIR/intent and DIR/slots.
    """
    from fairseq_wlm.conversion.export_hf import export_hf

    _report(out, export_hf(checkpoint, out, overwrite))


def export_onnx(
    checkpoint: CheckpointPath,
    out: OutFolder,
    overwrite: Overwrite = False,
    values: options.Values = None,
    corrector: options.CorrectorPath = None,
    valid: Annotated[
        Path | None, Option(metavar="DATA", help="Labelled data, to choose the precision on.")
    ] = None,
    precision: options.ExportPrecision = None,
    recogniser: options.Recogniser = None,
    examples: Annotated[
        Path | None,
        Option(metavar="DATA", help="What the recogniser is to expect.  [default: fit's data]"),
    ] = None,
) -> None:
    """Write a model as a folder that pip installs, and that runs without torch."""
    from fairseq_wlm.conversion.export_onnx import export_onnx

    notes = export_onnx(
        checkpoint,
        out,
        overwrite,
        values,
        corrector,
        valid,
        precision,
        print,
        recogniser=recogniser,
        examples=examples,
    )
    if notes:
        print("Without the runtime, its graph and tokenizer have limits, which README.md lists.")
    _report(out)


def _report(out: Path, notes: Sequence[str] = ()) -> None:
    for note in notes:
        logger.warning(note)
    models = sorted(file.parent for file in out.glob("*/config.json")) or [out]
    print(f"Wrote {' and '.join(map(str, models))}.")

"""`wlm prepare-text` and `wlm prepare-labels`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fairseq_wlm.cli.options import OutFolder, Overwrite
from fairseq_wlm.cli.report import print_table

_TOKENIZER = Option(metavar="FROM", help="Use the vocabulary of a prepared folder or a checkpoint.")


def prepare_text(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Files, or folders of them.")],
    out: OutFolder,
    vocab_size: Annotated[
        int | None, Option(metavar="N", help="Learn this many symbols.  [default: 30000]")
    ] = None,
    tokenizer: Annotated[Path | None, _TOKENIZER] = None,
    shards: Annotated[int, Option(metavar="N", min=1, help="Parts; training holds one.")] = 1,
    cased: Annotated[bool, Option("--cased", help="Keep case, which is otherwise folded.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Binarize a corpus for pre-training.

    INPUT is a MediaWiki XML dump, WikiExtractor output or plain text, compressed or not.
    """
    from fairseq_wlm.preprocess.text import prepare_text

    figures = prepare_text(inputs, out, vocab_size, tokenizer, shards, cased, overwrite)
    _print_splits(figures["splits"])
    for reason, count in figures["left_out"].items():
        print(f"Left out {count:,} {reason}.")
    print(f"Wrote {out}, with a vocabulary of {figures['symbols']:,} symbols.")


def prepare_labels(
    source: Annotated[Path, Argument(help="Holds train/, dev/ and perhaps test/.")],
    tokenizer: Annotated[Path, _TOKENIZER],
    out: OutFolder,
    overwrite: Overwrite = False,
) -> None:
    """Binarize labelled utterances for fine-tuning.

    Each split has seq.in (words), with seq.out (slot tags), label (intents) or both.
    """
    from fairseq_wlm.preprocess.labels import prepare_labels

    figures = prepare_labels(source, tokenizer, out, overwrite)
    _print_splits(figures["splits"])
    labels = figures["labels"]
    print(
        f"Wrote {out}, with {len(labels['intents'])} intents and {len(labels['tags'])} slot tags."
    )


def _print_splits(splits: dict[str, dict[str, Any]]) -> None:
    print_table([["", *splits["train"]], *([name, *row.values()] for name, row in splits.items())])

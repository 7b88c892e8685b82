"""`wlm prepare-text`, `prepare-labels` and `prepare-pairs`."""

from enum import Enum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fairseq_wlm.cli import options
from fairseq_wlm.cli.printing import print_table
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.words import DEFAULT_LANGUAGE

_TOKENIZER = Option(metavar="FROM", help="Use the vocabulary of a prepared folder or a checkpoint.")
_Spm = Annotated[
    Path | None,
    Option(metavar="MODEL", help="The SentencePiece model, if FROM is from fairseq-preprocess."),
]
_Splits = Annotated[
    list[Path] | None,
    Option(metavar="SPLIT", help="In place of SOURCE. Repeat it to join several."),
]


class _Metric(str, Enum):
    ACCURACY = "accuracy"
    F1 = "f1"
    MATTHEWS = "matthews"
    PEARSON = "pearson"


def prepare_text(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Files, or folders of them.")],
    out: options.OutFolder,
    vocab_size: Annotated[
        int | None, Option(metavar="N", help="Learn this many symbols.  [default: 30000]")
    ] = None,
    tokenizer: Annotated[Path | None, _TOKENIZER] = None,
    spm: _Spm = None,
    shards: Annotated[int, Option(metavar="N", min=1, help="Parts; training holds one.")] = 1,
    cased: Annotated[bool, Option("--cased", help="Keep case, which is otherwise folded.")] = False,
    overwrite: options.Overwrite = False,
    phrases: Annotated[int, Option(metavar="N", min=0, help="Mine this many, for AMBERT.")] = 0,
    plain: options.Plain = False,
    columns: options.Columns = None,
) -> None:
    """Binarize a corpus for pre-training.

    INPUT is a MediaWiki XML dump, WikiExtractor output or plain text, compressed or not. After
    a kill, the same command resumes.
    """
    from fairseq_wlm.extensions.ambert.preparing import learn_phrases
    from fairseq_wlm.preprocess.text import prepare_text

    figures = prepare_text(
        inputs,
        out,
        vocab_size=vocab_size,
        tokenizer=tokenizer,
        spm=spm,
        shards=shards,
        cased=cased,
        overwrite=overwrite,
        phrases=phrases,
        learn_phrases=learn_phrases,
        read_as=ReadAs.of_flags(plain, columns),
    )
    _print_splits(figures["splits"])
    for reason, count in figures["left_out"].items():
        print(f"Left out {count:,} {reason}.")
    print(f"Wrote {out}, with a vocabulary of {figures['symbols']:,} symbols.")


def prepare_labels(
    tokenizer: Annotated[Path, _TOKENIZER],
    out: options.OutFolder,
    source: Annotated[
        Path | None,
        Argument(metavar="[SOURCE]", help="A labelled file or split, or a folder of splits."),
    ] = None,
    train: _Splits = None,
    valid: _Splits = None,
    test: _Splits = None,
    spm: _Spm = None,
    normalize: options.Normalize = False,
    normalize_numbers: options.NormalizeNumbers = False,
    overwrite: options.Overwrite = False,
    form: options.Format = None,
    seed: options.Seed = 1,
    metric: Annotated[
        _Metric | None, Option(help="To choose by, in a sentence task.  [default: the task's own]")
    ] = None,
    language: options.DataLanguage = None,
    values: options.Values = None,
    closed: options.Closed = None,
    heard: options.HeardFile = None,
    train_share: Annotated[
        float, Option(metavar="SHARE", help="Keep only this share of train, chosen by --seed.")
    ] = 1.0,
    as_written: Annotated[
        bool,
        Option("--as-written", help="Encode a script without spaces in pieces, not characters."),
    ] = False,
) -> None:
    """Binarize labelled utterances for fine-tuning.

    They are seq.in folders, .iob, CoNLL, CSV, TSV, JSON Lines, or the files of Rasa, GLUE, CLUE,
    SQuAD or RACE. With no validation split, a tenth of train is held out.
    """
    from fairseq_wlm.preprocess.labels import prepare_labels

    named = {"train": train, "valid": valid, "test": test}
    splits = {split: paths for split, paths in named.items() if paths}
    if (source is None) == (not splits):
        raise WlmError("name the splits in one way: as SOURCE, or with --train and --valid.")
    normalization = Normalization.of_flags(
        normalize, normalize_numbers, language or DEFAULT_LANGUAGE
    )
    figures = prepare_labels(
        source or splits,
        tokenizer=tokenizer,
        out=out,
        overwrite=overwrite,
        normalization=normalization,
        form=form,
        seed=seed,
        metric=metric.value if metric else None,
        values=values,
        closed=closed or (),
        language=language,
        heard=heard,
        train_share=train_share,
        as_written=as_written,
        spm=spm,
    )
    _print_splits(figures["splits"])
    labels = figures["labels"]
    held = f"{len(labels['intents'])} intents and {len(labels['tags'])} slot tags"
    if "metric" in labels:
        targets = f"{len(labels['intents'])} classes" if labels["intents"] else "scores"
        if "answers" in labels:
            targets = "choices" if labels["answers"]["chooses"] else "answer spans"
        held = f"{targets}, to be judged by {labels['metric']}"
    print(f"Wrote {out}, with {held}.")


def prepare_pairs(
    train: options.TrainingPairs,
    tokenizer: Annotated[Path, _TOKENIZER],
    out: options.OutFolder,
    valid: options.PairFiles = None,
    test: options.PairFiles = None,
    train_reference: options.References = None,
    valid_reference: options.References = None,
    test_reference: options.References = None,
    spm: _Spm = None,
    seed: options.Seed = 1,
    overwrite: options.Overwrite = False,
    plain: options.Plain = False,
    columns: options.Columns = None,
) -> None:
    """Binarize (noisy, correct) pairs, to train a corrector.

    They are parallel files, TSV, n-best JSON or SIGHAN's files. With no validation split, a tenth
    of train is held out.
    """
    from fairseq_wlm.preprocess.pairs import prepare_pairs

    sources = {"train": train, "valid": valid or [], "test": test or []}
    references = {
        "train": train_reference or [],
        "valid": valid_reference or [],
        "test": test_reference or [],
    }
    figures = prepare_pairs(
        sources,
        references,
        tokenizer=tokenizer,
        out=out,
        overwrite=overwrite,
        seed=seed,
        spm=spm,
        read_as=ReadAs.of_flags(plain, columns),
    )
    _print_splits(figures["splits"])
    print(f"Wrote {out}.")


def _print_splits(splits: dict[str, dict[str, Any]]) -> None:
    print_table([["", *splits["train"]], *([name, *row.values()] for name, row in splits.items())])

"""Prepare (noisy, correct) pairs as a data folder for the `correction` task."""

import logging
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import AS_DETECTED, ReadAs
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.source import Source
from fairseq_wlm.formats.stored import prepared
from fairseq_wlm.formats.transcripts.text_pairs import read_text_pairs
from fairseq_wlm.preprocess.holding_out import hold_out
from fairseq_wlm.runtime.correction.reading import Reading
from fairseq_wlm.text.transcript import Transcript, sides_of

from .binarize import write_split
from .coverage import summarize
from .pieces import read_vocabulary

logger = logging.getLogger(__name__)

Paths = Mapping[str, Sequence[Path]]  # By split.


def read_splits(
    sources: Paths, references: Paths, seed: int = 1, read_as: ReadAs = AS_DETECTED
) -> dict[str, list[Transcript]]:
    splits: dict[str, list[Transcript]] = {}
    inputs = Source(Path())  # A file that several splits name is read once.
    for split in ("train", "valid", "test"):
        paths, correct = sources.get(split, ()), references.get(split, ())
        if correct and len(correct) != len(paths):
            raise WlmError(f"give one --{split}-reference for each --{split}, or none.")
        for path, reference in zip_longest(paths, correct):
            pairs = read_text_pairs(inputs.related(path), reference, split=split, read_as=read_as)
            splits.setdefault(split, []).extend(pairs)
    if "valid" not in splits:
        train, valid = hold_out(
            splits.pop("train"), seed, lambda pair: pair.reference_text.casefold()
        )
        logger.info("No validation split was given, so %d pairs are held out.", len(valid))
        splits = {"train": train, "valid": valid, **splits}
    return splits


def prepare_pairs(
    sources: Paths,
    references: Paths,
    tokenizer: Path,
    out: Path,
    overwrite: bool = False,
    seed: int = 1,
    read_as: ReadAs = AS_DETECTED,
    spm: Path | None = None,
) -> dict[str, Any]:
    """Write `out`, and return the figures that its manifest records."""
    splits = read_splits(sources, references, seed, read_as)
    reading = Reading.learn(*sides_of(splits["train"]))
    vocabulary = read_vocabulary(tokenizer, spm)
    inputs = [path for paths in (*sources.values(), *references.values()) for path in paths]
    with staged_folder(out, overwrite, prepared.PREPARED_FILES, inputs) as folder:
        prepared.write_vocabulary(folder, vocabulary)
        sizes = {}
        for split, pairs in splits.items():
            prepared.write_pairs(folder, split, pairs)
            sides = {
                split: [pair.reference_text for pair in pairs],
                f"noisy-{split}": [text for pair in pairs for text in pair.hypotheses],
            }
            for name, texts in sides.items():
                lines = (reading.pieces(text, vocabulary) for text in texts)
                sizes[name] = write_split(folder, name, lines, vocabulary)
        figures = {"symbols": len(vocabulary), "splits": summarize(sizes, vocabulary)}
        prepared.write_manifest(folder, vocabulary, reading=reading.state(), **figures)
    return figures

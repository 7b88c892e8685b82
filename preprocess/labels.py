"""Labelled splits to a folder for the `sentence_labeling` task."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import find_splits, read_utterances
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.prepared import (
    PREPARED_FILES,
    LabelledRow,
    write_labelled_rows,
    write_manifest,
    write_vocabulary,
)
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import UNSEEN, LabelSet, Utterance, kinds_of_label
from fairseq_wlm.text.vocabulary import Vocabulary

from .binarize import PieceFile, summarize
from .pieces import read_vocabulary

logger = logging.getLogger(__name__)


def prepare_labels(
    source: Path | Mapping[str, Sequence[Path]],
    tokenizer: Path,
    out: Path,
    overwrite: bool = False,
    normalization: Normalization = Normalization.NONE,
) -> dict[str, Any]:
    """Write `out`, and return the figures that its manifest records.

    `source` is a folder of splits, or what to join into each of train, valid and test.
    """
    if isinstance(source, Path):
        source = {split: [path] for split, path in find_splits(source).items()}
    for split in ("train", "valid"):
        if not source.get(split):
            raise WlmError(f"there is no {split} split. Add --{split} SPLIT.")
    parts = {
        (split, path): list(map(normalization.of_utterance, read_utterances(path, split)))
        for split, paths in source.items()
        for path in paths
    }
    splits = {
        split: [each for path in paths for each in parts[split, path]]
        for split, paths in source.items()
    }
    labels, first = LabelSet.of_utterances(splits["train"]), source["train"][0]
    for (_, path), utterances in parts.items():
        if kinds_of_label(utterances) != kinds_of_label(parts["train", first]):
            raise WlmError(
                f"{path} and {first} have different kinds of label. "
                "Give every split the same files: seq.out, label or both."
            )
        _report_unseen(path, utterances, labels)

    vocabulary = read_vocabulary(tokenizer)
    with staged_folder(out, overwrite, PREPARED_FILES, [path for _, path in parts]) as folder:
        write_vocabulary(folder, vocabulary)
        files = [_write(folder, split, splits[split], vocabulary) for split in splits]
        figures = {"symbols": len(vocabulary), "splits": summarize(files), "labels": labels.state()}
        write_manifest(folder, vocabulary, normalization=normalization.value, **figures)
    return figures


def _write(
    folder: Path, split: str, utterances: Sequence[Utterance], vocabulary: Vocabulary
) -> PieceFile:
    encoded = [vocabulary.encode_words(utterance.words) for utterance in utterances]
    piece_counts = ([len(word) for word in words] for words in encoded)
    write_labelled_rows(folder, split, map(LabelledRow, utterances, piece_counts))
    file = PieceFile(folder, split, vocabulary)
    file.append(list(itertools.chain.from_iterable(words)) for words in encoded)
    file.binarize()
    return file


def _report_unseen(path: Path, utterances: Sequence[Utterance], labels: LabelSet) -> None:
    unseen = {
        each.intent
        for each in utterances
        if each.intent and labels.intent_id(each.intent) == UNSEEN
    }
    unseen |= {
        tag for each in utterances for tag in each.tags or () if labels.tag_id(tag) == UNSEEN
    }
    if unseen:
        names = ", ".join(sorted(unseen))
        logger.warning(
            "%s has labels that train lacks, which will count as errors: %s", path, names
        )

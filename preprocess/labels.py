"""Labelled splits to a folder for the `sentence_labeling` task."""

import itertools
import logging
from collections.abc import Sequence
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
from fairseq_wlm.text.utterance import UNSEEN, LabelSet, Utterance, kinds_of_label
from fairseq_wlm.text.vocabulary import Vocabulary

from .binarize import PieceFile, summarize
from .pieces import read_vocabulary

logger = logging.getLogger(__name__)


def prepare_labels(
    source: Path, tokenizer: Path, out: Path, overwrite: bool = False
) -> dict[str, Any]:
    """Write `out`, and return the figures that its manifest records."""
    paths = find_splits(source)
    splits = {split: read_utterances(path) for split, path in paths.items()}
    labels = LabelSet.of_utterances(splits["train"])
    for split, utterances in splits.items():
        if kinds_of_label(utterances) != kinds_of_label(splits["train"]):
            raise WlmError(
                f"{paths[split]} and {paths['train']} have different kinds of label. "
                "Give every split the same files: seq.out, label or both."
            )
        _report_unseen(paths[split], utterances, labels)

    vocabulary = read_vocabulary(tokenizer)
    with staged_folder(out, overwrite, PREPARED_FILES, [source]) as folder:
        write_vocabulary(folder, vocabulary)
        files = [_write(folder, split, splits[split], vocabulary) for split in splits]
        figures = {"symbols": len(vocabulary), "splits": summarize(files), "labels": labels.state()}
        write_manifest(folder, vocabulary, **figures)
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

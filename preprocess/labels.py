"""Prepare labelled splits as a data folder for the `sentence_labeling` task."""

import itertools
import logging
import math
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat
from fairseq_wlm.formats.labelled.dataset import WHOLE, Part, declared_language, read_dataset
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.stored import prepared
from fairseq_wlm.formats.stored.heard import Heard
from fairseq_wlm.metrics.data_faults import similar_labels
from fairseq_wlm.preprocess.holding_out import hold_out
from fairseq_wlm.runtime.decoding.domain import Domain, language_of_examples
from fairseq_wlm.text.affixes import cut_words, with_affixes
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import (
    UNSEEN,
    LabelSet,
    Utterance,
    intent_key,
    kinds_of_label,
    second_of,
)
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE, WordSplitter, at_spaces, scored_words

from .binarize import SplitSize, write_split
from .catalogues import ValuesFile, with_declared
from .coverage import summarize
from .heard import learn_from_heard
from .pieces import read_vocabulary
from .typed_labels import with_typed_labels

logger = logging.getLogger(__name__)


def prepare_labels(
    source: Path | Mapping[str, Sequence[Path]],
    tokenizer: Path,
    out: Path,
    overwrite: bool = False,
    normalization: Normalization = Normalization.NONE,
    form: LabelledFormat | None = None,
    seed: int = 1,
    metric: str | None = None,
    values: Path | None = None,
    closed: Collection[str] = (),
    language: str | None = None,
    heard: Path | None = None,
    train_share: float = 1.0,
    spm: Path | None = None,
    as_written: bool = False,
) -> dict[str, Any]:
    """Write `out`, and return the figures that its manifest records.

    `source` is a file, a split, a folder of splits, or what to join into train, valid and test.
    `heard` has a recogniser's output for its sentences. With `train_share`, the rest of the
    training utterances are as if they had never been given. With `as_written`, a script without
    spaces is encoded in the tokenizer's own pieces, and not by character.
    """
    parts = [_sampled(part, train_share, seed) for part in read_dataset(source, form)]
    language = language or declared_language(parts)
    declared = ValuesFile.read(None if parts[0].is_sentence_task else values, _examples(parts))
    if declared.catalogues:
        said_in = language or language_of_examples(_examples(parts), normalization)
        parts = with_typed_labels(parts, _examples(parts), declared.catalogues, said_in)
    training = [part for part in parts if part.split in ("train", WHOLE)]
    examples = _examples(parts)
    # A sentence task has no tags, so its tokenizer may cut the text as it likes.
    splitter = at_spaces if metric or parts[0].is_sentence_task else _splitter_for(examples)
    if as_written and splitter.by_character:
        splitter = replace(splitter, as_written=True)
    has_slots = parts[0].utterances[0].tags is not None
    if metric and (has_slots or (metric == "pearson") != (parts[0].metric == "pearson")):
        raise WlmError(f"{metric} does not suit the labels of {parts[0].path}. Leave out --metric.")
    kind = label_kind(parts[0].utterances[0])
    if kind and (metric or normalization is not Normalization.NONE):
        raise WlmError(
            f"{parts[0].path} has {kind.example_name}s. Leave out --metric and --normalize."
        )
    splits: dict[str, list[Utterance]] = {}
    for part in parts:
        if _kinds(part.utterances) != _kinds(parts[0].utterances):
            raise WlmError(
                f"{part.path} and {parts[0].path} have different kinds of label. "
                "Give every split the same: slot tags, intents or both; or one kind of answer."
            )
        joined = splits.setdefault("train" if part.split == WHOLE else part.split, [])
        joined += (normalization.of_utterance(e.as_read_by(splitter)) for e in part.utterances)
    if "train" not in splits:
        raise WlmError(f"there is no train split beside {parts[0].path}. Add --train SPLIT.")
    # Of all the examples, since an intent's only one may be held out, and `fit` learns that too.
    labels = LabelSet.of_utterances(splits["train"], metric or parts[0].metric)
    if "valid" not in splits:
        train, valid = (kind.hold_out if kind else _hold_out)(splits.pop("train"), seed)
        splits = {"train": train, "valid": valid, **splits}
    if labels.metric == "f1" and not {*labels.intents} <= {"0", "1"}:
        raise WlmError("f1 is for the classes 0 and 1. Give --metric accuracy or matthews.")
    if labels.is_sentence_task and (values or closed or heard):
        flags = "--values and --closed" if values or closed else "--heard"
        raise WlmError(f"{parts[0].path} is a sentence task. Leave out {flags}.")
    if not labels.is_sentence_task:  # There, -1 and 1 may well be two classes.
        _report_similar([each for utterances in splits.values() for each in utterances])
    requests = [] if labels.is_sentence_task else examples
    domain = Domain.learn(requests, normalization, language, splitter)
    if domain.language == UNKNOWN_LANGUAGE and not language:
        logger.info("The text is not English. To have its numbers read, name its --language.")
    domain = with_declared(domain, training, declared, closed)
    labels = _with_room_for_lists(labels, domain)
    for split, utterances in splits.items():
        paths = [str(part.path) for part in parts if part.split == split]
        _report_unseen(" or ".join(paths) or split, utterances, labels)
    learned = Heard()
    if heard:
        written = [each for part in parts for each in part.utterances]
        learned = learn_from_heard(
            heard,
            splits=splits,
            written=written,
            normalization=normalization,
            splitter=splitter,
            domain=domain,
        )
        splits["train"] += learned.train
        labels = replace(labels, tags=_with_tags_of(learned.train, labels))

    vocabulary = read_vocabulary(tokenizer, spm)
    vocabulary.splitter = splitter
    if kind:
        labels = kind.learn_labels(splits["train"], vocabulary)
    with staged_folder(
        out,
        overwrite,
        prepared.PREPARED_FILES,
        [*(part.path for part in parts), *filter(None, [values, heard])],
    ) as folder:
        prepared.write_vocabulary(folder, vocabulary)
        sizes = {split: _write(folder, split, splits[split], vocabulary) for split in splits}
        figures = {
            "symbols": len(vocabulary),
            "splits": summarize(sizes, vocabulary),
            "labels": labels.state(),
        }
        prepared.write_domain(folder, domain)
        learned.write(folder)
        settings = {
            "normalization": normalization.value,
            "splitter": splitter.state(),
            "domain": True,
        }
        prepared.write_manifest(folder, vocabulary, **settings, **figures)
    return figures


def _examples(parts: Sequence[Part]) -> list[Utterance]:
    """All that the user gave to learn from, as it was written, even if some is held out."""
    return [each for part in parts if part.split in ("train", WHOLE) for each in part.utterances]


def _sampled(part: Part, share: float, seed: int) -> Part:
    if not 0 < share <= 1:
        raise WlmError(f"--train-share is {share}. Give more than 0, up to 1.")
    if share == 1 or part.split not in ("train", WHOLE):
        return part
    count = len(part.utterances)
    kept = sorted(random.Random(seed).sample(range(count), math.ceil(share * count)))
    return replace(part, utterances=[part.utterances[row] for row in kept])


def _splitter_for(examples: Sequence[Utterance]) -> WordSplitter:
    splitter = with_affixes(scored_words, examples)
    affixes = [*(f"{e}-" for e in splitter.prefixes), *(f"-{e}" for e in splitter.suffixes)]
    if affixes:
        logger.info("Slots leave out %s, so every word is cut there.", ", ".join(sorted(affixes)))
    words = (parts for each in examples for parts, _ in cut_words(each, splitter))
    if uncut := [parts for parts in words if sum(any(map(str.isalnum, p)) for p in parts) > 1]:
        logger.warning(
            "slots begin or end within %d words, such as %s, that a model will tag only whole. "
            "Label the whole word, or give more examples with that prefix or suffix.",
            len(uncut),
            "|".join(uncut[0]),
        )
    return splitter


def _with_room_for_lists(labels: LabelSet, domain: Domain) -> LabelSet:
    """The labels with B- and I- for each listed slot, as a listed value may have several words."""
    listed = (name for name, each in domain.catalogues.items() if each.listed and each.seen)
    more = {f"{place}-{name}" for name in listed for place in "BI"}
    return replace(labels, tags=tuple(sorted({*labels.tags, *more})))


def _with_tags_of(heard: Sequence[Utterance], labels: LabelSet) -> tuple[str, ...]:
    """The tags, with those of the heard utterances, where a slot of one word may be two."""
    return tuple(sorted({*labels.tags, *(tag for each in heard for tag in each.tags or ())}))


def _write(
    folder: Path, split: str, utterances: Sequence[Utterance], vocabulary: Vocabulary
) -> SplitSize:
    encoded = [_encode(each, vocabulary) for each in utterances]
    piece_counts = ([len(word) for word in words] for words in encoded)
    prepared.write_labelled_rows(folder, split, map(prepared.LabelledRow, utterances, piece_counts))
    lines = (list(itertools.chain.from_iterable(words)) for words in encoded)
    return write_split(folder, split, lines, vocabulary)


def _encode(example: Utterance, vocabulary: Vocabulary) -> list[list[int]]:
    if kind := label_kind(example):
        return kind.encode(example, vocabulary)
    return vocabulary.encode_utterance(example.words, second_of(example))


def _kinds(utterances: Sequence[Utterance]) -> tuple[set[str], bool]:
    return kinds_of_label(utterances), second_of(utterances[0]) is None


def _hold_out(given: Sequence[Utterance], seed: int) -> tuple[list[Utterance], list[Utterance]]:
    train, valid = hold_out(given, seed, lambda each: each.folded, _labels_of, _intent_of)
    logger.info("No validation split was given, so %d utterances are held out.", len(valid))
    present = set(map(_intent_of, valid))
    if lacking := sorted({str(each.intent) for each in train if _intent_of(each) not in present}):
        logger.warning("too few examples to validate %s. Give more.", ", ".join(lacking))
    return train, valid


def _intent_of(utterance: Utterance) -> object:
    return utterance.intent and intent_key(utterance.intent)


def _labels_of(utterance: Utterance) -> set[object]:
    return {_intent_of(utterance), *(utterance.tags or ())}


def _report_similar(utterances: Sequence[Utterance]) -> None:
    labels = LabelSet.of_utterances(utterances)
    for kind, names in (("intents", labels.intents), ("slots", labels.slots)):
        for group in similar_labels(names):
            logger.warning(
                "the %s %s differ only in case or punctuation, and are kept apart. If they are "
                "one, spell them alike.",
                kind,
                " and ".join(map(repr, group)),
            )


def _report_unseen(path: str, utterances: Sequence[Utterance], labels: LabelSet) -> None:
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

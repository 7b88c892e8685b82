"""Checks of labelled data, for faults that lower accuracy or inflate it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import regex

from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.request import Request
from fairseq_wlm.text.utterance import Utterance, intent_key
from fairseq_wlm.text.words import comparable, join_words

LEAST_EXAMPLES = 10
_NOT_OF_NAME = regex.compile(r"[\p{P}\s]+")

_Labels = tuple[frozenset[str], tuple[str, ...] | None]


def find_faults(
    splits: Mapping[str, Sequence[Utterance]], examples: Mapping[str, int], spelling: Normalization
) -> dict[str, Any]:
    """The conflicting labels, rare intents and sentences shared between splits.

    `examples` has the number of the model's training examples of each intent. Sentences are
    compared under the normalization `spelling`.
    """
    labelled: dict[tuple[str, ...], dict[_Labels, list[Utterance]]] = defaultdict(dict)
    places: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for split, utterances in splits.items():
        for each in map(spelling.for_scoring, utterances):
            labels = intent_key(each.intent or ""), each.tags
            labelled[each.words].setdefault(labels, []).append(each)
            places[each.words][split] = None
    counts = examples or Counter(each.intent for each in splits.get("train", ()) if each.intent)
    return {
        "checked": {split: len(utterances) for split, utterances in splits.items()},
        "labelled_in_two_ways": [
            {"text": join_words(words), "labels": list(map(_labelling, ways.values()))}
            for words, ways in labelled.items()
            if len(ways) > 1
        ],
        "too_few_examples": [
            {"intent": intent, "examples": count}
            for intent, count in sorted(counts.items(), key=lambda each: each[::-1])
            if count < LEAST_EXAMPLES
        ],
        "in_two_splits": [
            {"text": join_words(words), "splits": list(found)}
            for words, found in places.items()
            if len(found) > 1
        ],
    }


def similar_labels(labels: Iterable[str]) -> list[list[str]]:
    """The groups of labels that differ only in case, punctuation or spaces."""
    groups: dict[str, list[str]] = defaultdict(list)
    for label in sorted(set(labels)):
        groups[_NOT_OF_NAME.sub("", comparable(label))].append(label)
    return [group for letters, group in groups.items() if letters and len(group) > 1]


def _labelling(copies: Sequence[Utterance]) -> dict[str, Any]:
    request = Request.of_utterance(copies[0])
    slots = [{"name": each.name, "value": each.value} for each in request.slots or ()]
    return {"intent": request.intent, "slots": slots, "count": len(copies)}

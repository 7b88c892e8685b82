"""Statistics of a labelled data set, for `wlm inspect`."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.utterance import Utterance


def describe_utterances(utterances: Sequence[Utterance]) -> dict[str, Any]:
    """Counts, lengths in words, and label frequencies (commonest first)."""
    lengths = [len(each.words) for each in utterances]
    intents = Counter(each.intent for each in utterances if each.intent is not None)
    slots = Counter(span.name for each in utterances for span in spans(each.tags or ()))
    kind = label_kind(utterances[0])
    return {
        "utterances": len(utterances),
        "distinct": len({each.folded for each in utterances}),
        "words": sum(lengths),
        "lengths": {
            "min": min(lengths),
            "median": statistics.median_high(lengths),
            "mean": statistics.fmean(lengths),
            "max": max(lengths),
        },
        "intents": dict(intents.most_common()),
        "slots": dict(slots.most_common()),
        **(kind.statistics(utterances) if kind else {}),
    }


def overlap(splits: Mapping[str, Sequence[Utterance]]) -> dict[str, int]:
    """For each pair of splits, as `test in train`: how many test utterances also occur in train."""
    texts = {split: {each.folded for each in utterances} for split, utterances in splits.items()}
    return {
        f"{later} in {earlier}": sum(each.folded in texts[earlier] for each in splits[later])
        for earlier, later in combinations(splits, 2)
    }

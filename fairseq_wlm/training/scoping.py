"""Learn a labeler's scope from its training utterances, and its threshold from validation."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice, zip_longest

import numpy as np

from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.decoding.scope import Floats, Scope
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.tagger import Tagged
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.utterance import Utterance, intent_key

logger = logging.getLogger(__name__)

LEAST_VALID = 20  # With fewer, the threshold is a guess.
MOST_EXAMPLES = 6000  # Of each split, before noise.
LEAST_NOISY = 1000  # A small split is heard several times.
MOST_REJECTED = 0.02  # The share of right answers that may be lost, with no example out of scope.
SHARE_OUT_OF_SCOPE = 0.1  # Of a user's requests, as the threshold assumes where there are examples.


def learn_scope(
    labeler: Labeler,
    train: Sequence[Utterance],
    valid: Sequence[Utterance],
    recogniser: SimulatedRecogniser | None,
) -> Scope:
    """A misheard request is still in scope, so both splits are also heard by `recogniser`."""
    if len(valid) < LEAST_VALID:
        message = "%d validation utterances are too few to tell what is out of scope. Give more."
        logger.warning(message, len(valid))
    within = [each for each in train if not means_out_of_scope(each.intent)]
    examples, tagged = _read(labeler, within or train, recogniser)
    scope = Scope.learn(np.stack([*map(_embedding, tagged)]), [e.intent or "" for e in examples])
    right, strangers, stranger_count = [], [], 0
    for gold, each in zip(*_read(labeler, valid, recogniser), strict=True):
        intent, distance = each.labelled.intent, scope.distance(_embedding(each))
        if means_out_of_scope(gold.intent):
            stranger_count += 1
            strangers += [] if means_out_of_scope(intent) else [distance]
        elif intent_key(intent or "") == intent_key(gold.intent or ""):
            right.append(distance)
    if not stranger_count:
        return replace(scope, threshold=threshold_within(right))
    return replace(scope, threshold=threshold_between(right, strangers, stranger_count))


def threshold_within(right: Sequence[float]) -> float:
    """The least distance that keeps all but a few of the `right` answers."""
    return float(np.quantile(right, 1 - MOST_REJECTED, method="higher")) if right else math.inf


def threshold_between(right: Sequence[float], strangers: Sequence[float], total: int) -> float:
    """The distance with the fewest expected errors.

    `strangers` are those of the `total` examples out of scope to which the model gave an intent.
    """
    if not right or not strangers:
        return threshold_within(right)
    kept, caught = np.sort(right), np.sort(strangers)
    lost = 1 - np.searchsorted(kept, kept, "right") / len(kept)
    missed = np.searchsorted(caught, kept, "right") / total
    return float(kept[((1 - SHARE_OUT_OF_SCOPE) * lost + SHARE_OUT_OF_SCOPE * missed).argmin()])


def _read(
    labeler: Labeler, given: Sequence[Utterance], recogniser: SimulatedRecogniser | None
) -> tuple[list[Utterance], list[Tagged]]:
    rng = random.Random(0)
    examples = _from_every_intent(given, rng)
    noisy = islice(cycle([*examples]), max(len(examples), LEAST_NOISY)) if recogniser else ()
    for each in noisy:
        assert recogniser is not None
        if words := tuple(recogniser.hear(each.words, rng)):
            examples.append(Utterance(words, intent=each.intent))
    texts = [Utterance(each.words) for each in examples]
    return examples, labeler.tagger.tag(texts, labeler.normalization)


def _from_every_intent(given: Sequence[Utterance], rng: random.Random) -> list[Utterance]:
    by_intent = defaultdict(list)
    for each in rng.sample(given, len(given)):
        by_intent[each.intent].append(each)
    in_turn = (each for row in zip_longest(*by_intent.values()) for each in row if each)
    return list(islice(in_turn, MOST_EXAMPLES))


def _embedding(tagged: Tagged) -> Floats:
    assert tagged.embedding is not None
    return tagged.embedding

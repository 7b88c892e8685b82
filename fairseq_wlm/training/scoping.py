"""Fitting of the out-of-scope detector: Gaussians on training data, a threshold on validation."""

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
MOST_REJECTED = 0.02  # The false rejection rate allowed, if no example is out of scope.
SHARE_OUT_OF_SCOPE = 0.1  # The prior that the threshold assumes, if some examples are out of scope.


def learn_scope(
    labeler: Labeler,
    train: Sequence[Utterance],
    valid: Sequence[Utterance],
    recogniser: SimulatedRecogniser | None,
) -> Scope:
    """A labeler's out-of-scope detector.

    A misheard request is still in scope, so `recogniser` adds noisy copies to both splits.
    """
    if len(valid) < LEAST_VALID:
        message = "%d validation utterances are too few to tell what is out of scope. Give more."
        logger.warning(message, len(valid))
    within = [each for each in train if not means_out_of_scope(each.intent)]
    examples, tagged = _tag_with_noise(labeler, within or train, recogniser)
    scope = Scope.learn(np.stack([*map(_embedding, tagged)]), [e.intent or "" for e in examples])
    right, out_of_scope, out_of_scope_count = [], [], 0
    for gold, each in zip(*_tag_with_noise(labeler, valid, recogniser), strict=True):
        intent, distance = each.labelled.intent, scope.distance(_embedding(each))
        if means_out_of_scope(gold.intent):
            out_of_scope_count += 1
            out_of_scope += [] if means_out_of_scope(intent) else [distance]
        elif intent_key(intent or "") == intent_key(gold.intent or ""):
            right.append(distance)
    if not out_of_scope_count:
        return replace(scope, threshold=threshold_within(right))
    return replace(scope, threshold=threshold_between(right, out_of_scope, out_of_scope_count))


def threshold_within(right: Sequence[float]) -> float:
    """The least distance that keeps all but a few of the `right` answers."""
    return float(np.quantile(right, 1 - MOST_REJECTED, method="higher")) if right else math.inf


def threshold_between(right: Sequence[float], out_of_scope: Sequence[float], total: int) -> float:
    """The threshold on distance with the fewest expected errors.

    `right` has the distances of in-scope examples that got the right intent. Of `total`
    out-of-scope examples, `out_of_scope` has the distances of those that got an in-scope intent.
    """
    if not right or not out_of_scope:
        return threshold_within(right)
    kept, caught = np.sort(right), np.sort(out_of_scope)
    lost = 1 - np.searchsorted(kept, kept, "right") / len(kept)
    missed = np.searchsorted(caught, kept, "right") / total
    return float(kept[((1 - SHARE_OUT_OF_SCOPE) * lost + SHARE_OUT_OF_SCOPE * missed).argmin()])


def _tag_with_noise(
    labeler: Labeler, given: Sequence[Utterance], recogniser: SimulatedRecogniser | None
) -> tuple[list[Utterance], list[Tagged]]:
    rng = random.Random(0)
    examples = _balanced_sample(given, rng)
    if recogniser:
        for each in islice(cycle([*examples]), max(len(examples), LEAST_NOISY)):
            if words := tuple(recogniser.hear(each.words, rng)):
                examples.append(Utterance(words, intent=each.intent))
    texts = [Utterance(each.words) for each in examples]
    return examples, labeler.tagger.tag(texts, labeler.normalization)


def _balanced_sample(given: Sequence[Utterance], rng: random.Random) -> list[Utterance]:
    """At most `MOST_EXAMPLES` random utterances, taken from each intent in turn."""
    by_intent = defaultdict(list)
    for each in rng.sample(given, len(given)):
        by_intent[each.intent].append(each)
    in_turn = (each for row in zip_longest(*by_intent.values()) for each in row if each)
    return list(islice(in_turn, MOST_EXAMPLES))


def _embedding(tagged: Tagged) -> Floats:
    assert tagged.embedding is not None
    return tagged.embedding

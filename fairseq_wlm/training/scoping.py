"""Fitting of the out-of-scope detector: its centres, and a threshold from held-out data."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, islice, zip_longest

import numpy as np
import torch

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
_ENOUGH_FOR_QUANTILE = 500
_ENOUGH_FOR_MEAN = 200
MOST_REJECTED = 0.02  # The false rejection rate allowed, if no example is out of scope.
SHARE_OUT_OF_SCOPE = 0.1  # The prior that the threshold assumes, if some examples are out of scope.
# The prior for stand-ins is higher, since real requests out of scope lie nearer than they do.
SHARE_OF_STAND_INS = 0.25
_LEAST_BLUR = 0.03  # Of a distance between unit vectors, for a sample that has little spread.


def scope_of_examples(
    labeler: Labeler, train: Sequence[Utterance], recogniser: SimulatedRecogniser | None
) -> Scope:
    """A Gaussian for each intent. A misheard request is still in scope, so noisy copies count."""
    within = [each for each in train if not means_out_of_scope(each.intent)]
    examples, tagged = _tag_with_noise(labeler, within or train, recogniser, LEAST_NOISY)
    return Scope.learn(np.stack([*map(_embedding, tagged)]), [e.intent or "" for e in examples])


def scope_of_head(labeler: Labeler, weights: Floats | None, train: Sequence[Utterance]) -> Scope:
    """The directions of the intents, for a model whose intent head has `weights` on cosines."""
    is_within = [not means_out_of_scope(each) for each in labeler.labels.intents]
    if weights is not None and sum(is_within) > 1:
        return Scope.around(weights[is_within])
    # With no rival, an intent's weights are never trained, and its examples may move from them.
    within = [each for each in train if not means_out_of_scope(each.intent)] or train
    sample = balanced_sample(within, _ENOUGH_FOR_MEAN, random.Random(0))
    return Scope.around(np.mean([*map(_embedding, _tag(labeler, sample))], axis=0, keepdims=True))


def choose_threshold(
    labeler: Labeler,
    scope: Scope,
    valid: Sequence[Utterance],
    recogniser: SimulatedRecogniser | None,
    background: Sequence[Utterance] = (),
) -> float:
    """The distance beyond which a request is out of scope.

    The model must not have been trained on `valid` or on `background`. The latter stands in for
    requests that are out of scope, if `valid` has too few.
    """
    if len(valid) < LEAST_VALID and not background:
        message = "%d validation utterances are too few to tell what is out of scope. Give more."
        logger.warning(message, len(valid))
    right, rivals, out_of_scope, out_of_scope_count = [], [], [], 0
    noisy = 0 if background else LEAST_NOISY  # A smoothed threshold needs no large sample.
    for gold, each in zip(*_tag_with_noise(labeler, valid, recogniser, noisy), strict=True):
        intent = each.labelled.intent
        nearest, *others = np.sqrt(np.sort(scope.squared_distances(_embedding(each)))).tolist()
        if means_out_of_scope(gold.intent):
            out_of_scope_count += 1
            out_of_scope += [] if means_out_of_scope(intent) else [nearest]
        elif intent_key(intent or "") == intent_key(gold.intent or ""):
            right.append(nearest)
            rivals += others[:1]
    if background and sum(means_out_of_scope(each.intent) for each in valid) < LEAST_VALID:
        # Background sentences are far from the domain. For a request that is near it but has no
        # intent, a rival's distance stands in: it is the nearest if the right intent is taken away.
        far = [scope.distance(_embedding(each)) for each in _tag(labeler, background)]
        threshold = smoothed_threshold(right, [far + out_of_scope, rivals])
        is_large = len(valid) >= _ENOUGH_FOR_QUANTILE
        return max(threshold, threshold_within(right)) if is_large else threshold
    return threshold_between(right, out_of_scope, out_of_scope_count)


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


def smoothed_threshold(right: Sequence[float], strangers: Sequence[Sequence[float]]) -> float:
    """The threshold with the fewest expected errors, from small samples of distances.

    Each group of `strangers` is an equally likely kind of request that is out of scope. Every
    distance is blurred, so that the threshold lies in the gap between samples, not at an edge.
    """
    groups = [each for each in strangers if each]
    if not right or not groups:
        return threshold_within(right)
    candidates = np.linspace(0, 2, 401)  # No two unit vectors are further apart.
    lost = 1 - _share_within(right, candidates)
    missed = np.mean([_share_within(each, candidates) for each in groups], axis=0)
    errors = (1 - SHARE_OF_STAND_INS) * lost + SHARE_OF_STAND_INS * missed
    # Far from both samples, the errors round to the same number.
    return float(np.median(candidates[errors <= errors.min() + 1e-12]))


def _share_within(distances: Sequence[float], limits: Floats) -> Floats:
    """The distribution function of a Gaussian kernel density, with Silverman's bandwidth."""
    blur = max(1.06 * float(np.std(distances)) * len(distances) ** -0.2, _LEAST_BLUR)
    margins = torch.from_numpy((limits[:, None] - np.array(distances)) / blur)
    return torch.special.ndtr(margins).mean(dim=1).numpy()


def balanced_sample(given: Sequence[Utterance], most: int, rng: random.Random) -> list[Utterance]:
    """At most `most` random utterances, taken from each intent in turn."""
    by_intent = defaultdict(list)
    for each in rng.sample(given, len(given)):
        by_intent[each.intent].append(each)
    in_turn = (each for row in zip_longest(*by_intent.values()) for each in row if each)
    return list(islice(in_turn, most))


def _tag_with_noise(
    labeler: Labeler,
    given: Sequence[Utterance],
    recogniser: SimulatedRecogniser | None,
    least_noisy: int,
) -> tuple[list[Utterance], list[Tagged]]:
    rng = random.Random(0)
    examples = balanced_sample(given, MOST_EXAMPLES, rng)
    if recogniser:
        for each in islice(cycle([*examples]), max(len(examples), least_noisy)):
            if words := tuple(recogniser.hear(each.words, rng)):
                examples.append(Utterance(words, intent=each.intent))
    return examples, _tag(labeler, examples)


def _tag(labeler: Labeler, given: Sequence[Utterance]) -> list[Tagged]:
    return labeler.tagger.tag([Utterance(each.words) for each in given], labeler.normalization)


def _embedding(tagged: Tagged) -> Floats:
    assert tagged.embedding is not None
    return tagged.embedding

"""Adapt a labeler's confidences and weights to its domain, on validation utterances."""

import random
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import cycle, islice

import numpy as np

from fairseq_wlm.metrics.requests import with_resolved
from fairseq_wlm.metrics.templates import with_stand_ins
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.decoding.weights import Weights, default_weights
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.request import Request, means_out_of_scope
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import UNSEEN, Utterance
from fairseq_wlm.training.unlisted_values import with_unlisted_values
from fairseq_wlm.training.weighing import fit_confidence, fit_readings, lessons_of

MOST_EXAMPLES = 300  # Of clean text. There are about as many hypotheses again with noise.
_HYPOTHESES = 3  # In a simulated n-best list.
_UNLISTED_SHARE = 0.2
# The defaults were fitted to real speech, and simulated speech should move them only so far.
_READING_PRECISION = 100
_CONFIDENCE_PRECISION = 200
_BIAS_PRECISION = 5
_SHARPNESS_SPREAD = 0.3  # The standard deviation of the prior on its logarithm.


def sharpening_for(labeler: Labeler, valid: Sequence[Utterance]) -> float:
    """The factor on the intents' logits that best predicts `valid`.

    This is temperature scaling (Guo et al., 2017), with a prior, since a few utterances that are
    all right would ask for certainty.
    """
    known = [each for each in valid if labeler.labels.intent_id(each.intent) != UNSEEN]
    sample = random.Random(0).sample(known, min(len(known), MOST_EXAMPLES))
    if not sample:
        return 1
    tagged = labeler.tagger.tag([Utterance(each.words) for each in sample], labeler.normalization)
    logits = np.log(np.stack([each.intents for each in tagged]).clip(min=1e-30))
    right = np.arange(len(sample)), [labeler.labels.intent_id(each.intent) for each in sample]

    def log_posterior(factor: float) -> float:
        scaled = factor * logits
        likelihood = (scaled[right] - np.logaddexp.reduce(scaled, axis=1)).sum()
        return likelihood - (np.log(factor) / _SHARPNESS_SPREAD) ** 2 / 2

    return float(max(np.geomspace(1 / 4, 4, 81), key=log_posterior))


def calibrate_on(
    labeler: Labeler, valid: Sequence[Utterance], recogniser: SimulatedRecogniser | None
) -> Weights:
    """The default weights, adapted to `valid`: as it is, misheard, and with unlisted values."""
    rng, now = random.Random(0), datetime(2026, 1, 1)
    valid = [each for each in valid if not means_out_of_scope(each.intent)] or valid
    sample = rng.sample(valid, min(len(valid), MOST_EXAMPLES))
    labeler = with_stand_ins(labeler, sample)
    unlisted = with_unlisted_values(labeler, sample[: round(_UNLISTED_SHARE * len(sample))], rng)
    lists = [(each, [each.words]) for each in (*sample, *unlisted)]
    if recogniser:
        for each in islice(cycle(sample), min(len(sample), MOST_EXAMPLES // _HYPOTHESES)):
            heard = [tuple(recogniser.hear(each.words, rng)) for _ in range(_HYPOTHESES)]
            if kept := [words for words in heard if _shows_its_errors(labeler, each, words)]:
                lists.append((each, kept))
    examples = [
        (
            Transcript(tuple(map(" ".join, heard))),
            with_resolved(Request.of_utterance(said), labeler, now),
        )
        for said, heard in lists
    ]
    lessons, prior = lessons_of(labeler, examples, now), default_weights()
    weights = fit_readings(lessons, prior, prior, _READING_PRECISION, bounds={})
    precisions = dict.fromkeys(prior.confidence, _CONFIDENCE_PRECISION) | {"bias": _BIAS_PRECISION}
    weights = fit_confidence(lessons, weights, prior, precisions, bounds={})
    return replace(weights, is_adapted=True)


def _shows_its_errors(labeler: Labeler, said: Utterance, heard: Sequence[str]) -> bool:
    """Whether each slot's words are still there, and are changed only where a list can tell.

    No feature shows any other error, so it could only lower every confidence.
    """
    kept = dict(zip(align_words(said.words, heard).origins, heard, strict=True))
    for name, start, end in spans(said.tags or ()):
        is_closed = name in labeler.resolvers and labeler.resolvers[name].is_closed
        for place in range(start, end):
            if place not in kept or not (is_closed or kept[place] == said.words[place].lower()):
                return False
    return True

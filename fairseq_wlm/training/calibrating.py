"""Fit a labeler's confidences to how often it is right on validation utterances."""

import random
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
from scipy.special import log_softmax

from fairseq_wlm.metrics.requests import is_right, request_of, with_resolved
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.decoding.calibration import calibrate, features
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.iob import OUTSIDE
from fairseq_wlm.text.request import Request, means_out_of_scope
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import UNSEEN, Utterance

MOST_EXAMPLES = 300  # Of clean text, and as many again with noise.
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
        likelihood = log_softmax(factor * logits, axis=1)[right].sum()
        return likelihood - (np.log(factor) / _SHARPNESS_SPREAD) ** 2 / 2

    return float(max(np.geomspace(1 / 4, 4, 81), key=log_posterior))


def calibrate_on(
    labeler: Labeler, valid: Sequence[Utterance], recogniser: SimulatedRecogniser | None
) -> tuple[float, ...]:
    """The weights of the calibration, from `valid` as it is and as `recogniser` hears it."""
    rng = random.Random(0)
    valid = [each for each in valid if not means_out_of_scope(each.intent)] or valid
    sample = rng.sample(valid, min(len(valid), MOST_EXAMPLES))
    examples: list[tuple[Utterance, Sequence[str]]] = [(each, each.words) for each in sample]
    if recogniser:
        for each in islice(cycle(sample), min(3 * len(sample), MOST_EXAMPLES)):
            heard = recogniser.hear(each.words, rng)
            kept = {*align_words(each.words, heard).origins}
            # No feature shows that a slot's word was deleted, so such an example could only lower
            # every confidence.
            if all(tag == OUTSIDE or place in kept for place, tag in enumerate(each.tags or ())):
                examples.append((each, heard))
    transcripts = [Transcript((" ".join(words),)) for _, words in examples]
    choices = labeler.choose(transcripts)
    predictions = labeler.describe(transcripts, choices)
    are_right = [
        is_right(with_resolved(Request.of_utterance(said), labeler), request_of(prediction))
        for (said, _), prediction in zip(examples, predictions, strict=True)
    ]
    return calibrate([features(choice, labeler.domain) for choice in choices], are_right)

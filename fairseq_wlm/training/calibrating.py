"""Fit a labeler's request confidence to how often it is right on validation utterances."""

import random
from collections.abc import Sequence
from itertools import cycle, islice

from fairseq_wlm.metrics.requests import is_right, request_of, with_resolved
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.decoding.calibration import calibrate, features
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.text.alignment import align_words
from fairseq_wlm.text.iob import OUTSIDE
from fairseq_wlm.text.request import Request, means_out_of_scope
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance

MOST_EXAMPLES = 300  # Of clean text, and as many again with noise.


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

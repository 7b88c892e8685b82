"""Rejection of an utterance that is none of the requests that a labeler knows."""

import numpy as np

from ...text.hesitations import is_hesitation, without_sound_tags
from ...text.request import means_out_of_scope
from ...text.words import comparable, strip_punctuation
from .choosing import Choice
from .domain import Domain


def is_out_of_scope(choice: Choice, intent: str | None, domain: Domain) -> bool:
    """Whether the intent means "other", the text holds no speech, or the embedding is far."""
    if means_out_of_scope(intent) or _has_no_speech(choice.hypothesis.text, domain.language):
        return True
    if domain.scope is None or choice.hypothesis.tagged.embedding is None:
        return False
    # The hypotheses' errors differ, so their weighted mean is nearer to what was said.
    embeddings = [each.tagged.embedding for each in choice.hypotheses]
    mean = np.array([*choice.hypotheses.values()], np.float32) @ np.array(embeddings)
    return domain.scope.distance(mean) > domain.scope.threshold


def _has_no_speech(text: str, language: str) -> bool:
    """Whether the text is only hesitations, and a recogniser's tags such as `[Music]`."""
    words = (comparable(strip_punctuation(word)) for word in without_sound_tags(text).split())
    return all(is_hesitation(word, language) for word in words if word)

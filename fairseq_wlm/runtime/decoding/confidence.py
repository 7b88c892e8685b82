"""The probability that the chosen request is right, by logistic regression."""

import math

from ..values.meaning import Features
from .choosing import Choice
from .domain import Domain

_EPSILON = 1e-4  # Keeps the log-odds finite.


def features_of(choice: Choice) -> Features:
    """The regression's inputs. `weights.OF_CONFIDENCE` says what each one is."""
    own, is_reply = choice.best.features(), choice.best.is_reply
    intent, tags = choice.intent_probability, choice.best.lattice.tags_probability
    together = min(max(choice.probability * intent * tags, _EPSILON), 1 - _EPSILON)
    return {
        "bias": 1,
        "odds": math.log(together / (1 - together)),
        "slots": math.log(max(choice.probability, _EPSILON)),
        "intent": math.log(intent),
        "tags": math.log(max(tags, _EPSILON)),
        "dissimilarity": own["dissimilarity"],
        "replaced_words": own["replaced_words"],
        "other_onset": own["other_onset"],
        "new_words": own["new_words"],
        "unknown_words": math.log1p(max(own["unknown_words"], 0)),
        "unseen_shape": own["unseen_shape"],
        "overruled_tags": min(own["tags"], 0) * (not is_reply),
        "reply": is_reply,
        "strain": own["strain"],
    }


def probability_of(features: Features, domain: Domain) -> float:
    weights = domain.weights.confidence
    logit = sum(weights[name] * value for name, value in features.items())
    return (1 + math.tanh(logit / 2)) / 2  # The sigmoid, in a form that cannot overflow.

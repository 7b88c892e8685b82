"""The decoder's named features, and their weights.

A reading's score is the weighted sum of its features, in nats. `request_confidence` is a logistic
regression on features of the chosen request. `python -m benchmarks.decisions --fit` fits both over
several domains, and writes the defaults to `weights.json`. Each model stores its own.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..values.meaning import Features

DEFAULTS_FILE = Path(__file__).with_name("weights.json")

OF_READING = {
    # Its hypothesis.
    "rank": "the log of the hypothesis's place in the list",
    "score_gap": "how far its score is from the best, as a share of the list's range",
    "strain": "how much less likely our own recogniser found it than what it heard unguided",
    "nats_behind": "how far its score is from the best, in our own recogniser's search",
    "uncorrected": "the corrector would change it",
    "split": "a word that ran two values together was split",
    "intent": "the log-probability of the intent that all hypotheses vote for",
    "words": "its length",
    "tag_doubt": "the log-probability of each word's likeliest tag",
    "tags": "the log-odds of the reading's tags against the likeliest",
    "unknown_words": "words that training never had, outside any slot, by how few it had",
    "unseen_shape": "slots that never came so many times with this intent, by its examples",
    "off_grammar": "no template of this intent has these slots, for this kind of device",
    # A listed value, as it is written.
    "listed": "the words are a listed value, or sound like one",
    "exact": "they are that value",
    "frequency": "the log of how common it was in training",
    "list_size": "the log of the number of values",
    "within_longer": "the words are part of a longer value that was said",
    # A listed value, by sound.
    "common_sounds": "how much the two share",
    "differing_sounds": "how much they do not",
    "dissimilarity": "that as a share of their lengths",
    "differing_consonants": "those that they do not",
    "differing_syllables": "the difference in their numbers of syllables",
    "replaced_words": "the dissimilarity of the words that differ",
    "other_name": "both are written as names, and are pronounced differently",
    "other_onset": "they begin with another kind of sound",
    "cut_short": "how much more the words are like the value's beginning",
    "extra_words": "words that the value lacks",
    "lacking_words": "words of the value that were not heard",
    "cuts_phrase": "the words are part of a number, date or the like",
    "known_mishearing": "the catalogue has the words as a misheard form",
    # A listed value, spelled out.
    "spelled": "the words spell out something like a listed value",
    "same_symbols": "letters and digits that agree",
    "rhyming_symbols": "those whose names only sound alike",
    "replaced_symbols": "those that were heard as quite another",
    "lacking_symbols": "those that were not heard",
    "cut_off_symbols": "those that were not heard, at one end",
    "extra_symbols": "those that the value lacks",
    "spelled_exactly": "all agree",
    "spelled_ends": "of the first and the last, how many agree",
    # No listed value.
    "half_name": "the words are half of a listed name",
    "half_dissimilarity": "how far they are from that",
    "unlisted": "the words are a value that a closed list lacks",
    "unlisted_spelled": "they are spelled out",
    "unlisted_varies": "the share of the other hypotheses that do not have them",
    "unlisted_reply": "their slot was asked for",
    "seen_words": "an open slot has words that it had in training",
    "new_words": "an open slot has other words",
    "unknown_in_slot": "words that training never had, in an open slot",
    "unknown_in_doubt": "such words, in a slot that has no value for them",
    "cuts_name": "a name goes on beyond the words, by its capitals",
    # A type or a pattern.
    "typed": "the words are a whole phrase of the slot's type",
    "typed_piece": "they are part of one, whose rest another slot may take",
    "unread": "they are of the type, and give no value",
    "not_of_type": "they are tagged as the slot, and are not of its type",
    "loose_number": "they are a number that nothing explains, where a sum is lacking",
    "pattern": "they match the slot's pattern",
    # A slot that was asked for.
    "expected": "the slot was asked for",
    "reply": "its words are all of the reply",
    "repeated_reply": "it is filled more than once",
}

OF_CONFIDENCE = {
    "bias": "a constant",
    "odds": "the log-odds of the intent and the slots together",
    "slots": "the log of the request's share of all readings",
    "intent": "the log-probability of the intent",
    "tags": "the log-probability of the tags that had no rival reading",
    "dissimilarity": "their summed dissimilarity",
    "replaced_words": "that of their words that differ",
    "other_onset": "those that begin with another kind of sound",
    "new_words": "open slots whose words training never had there",
    "unknown_words": "the log of the reading's feature",
    "unseen_shape": "slots that never came so many times with this intent, by its examples",
    "overruled_tags": "the log-odds of its tags against the likeliest",
    "reply": "it is a reply to a question",
    "strain": "that of its hypothesis",
}


@dataclass(frozen=True)
class Weights:
    reading: Mapping[str, float]
    confidence: Mapping[str, float]
    is_adapted: bool = False  # To a model's own domain.

    def score(self, features: Features) -> float:
        """The score of a reading, or of a part of one."""
        weights = self.reading
        return sum([weights[name] * value for name, value in features.items()])

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Weights":
        """A feature that is newer than the state gets its default weight."""
        defaults = default_weights()
        return cls(
            reading={**defaults.reading, **state.get("reading", {})},
            confidence={**defaults.confidence, **state.get("confidence", {})},
            is_adapted=state.get("is_adapted", False),
        )


@cache
def default_weights() -> Weights:
    return Weights(**json.loads(DEFAULTS_FILE.read_text(encoding="utf-8")))

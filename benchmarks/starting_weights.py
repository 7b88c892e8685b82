"""Where the decoder's weights start from, and which way each may go.

A feature that no development set shows, such as a corrector's, keeps its starting weight.
"""

from fairseq_wlm.runtime.decoding.weights import Weights
from fairseq_wlm.training.weighing import Range

STARTING = Weights(
    reading={
        "rank": -0.5,
        "score_gap": -0.5,
        "strain": 0,
        "nats_behind": -0.5,  # No text has it, so fitting leaves it.
        "uncorrected": -1,
        "split": -1,
        "intent": 1,
        "words": 0,
        "tag_doubt": 0,
        "tags": 1,
        "unknown_words": -1,
        "unseen_shape": -0.5,
        "off_grammar": -5,
        "exact": 0.5,
        "frequency": 0.5,
        "list_size": 0,
        "within_longer": -2,
        "listed": 0,
        "common_sounds": 1,
        "differing_sounds": -1.5,
        "dissimilarity": -2,
        "differing_consonants": 0,
        "differing_syllables": 0,
        "replaced_words": -2,
        "other_name": 0,
        "other_onset": -1,
        "cut_short": 2,
        "extra_words": -1,
        "lacking_words": -1,
        "cuts_phrase": -6,
        "known_mishearing": 4,
        "spelled": -2,
        "same_symbols": 1.5,
        "rhyming_symbols": 0,
        "replaced_symbols": -1.5,
        "lacking_symbols": -1,
        "cut_off_symbols": -0.5,
        "extra_symbols": -1,
        "spelled_exactly": 1,
        "spelled_ends": 0,
        "half_name": 2,
        "half_dissimilarity": -2,
        "unlisted": -1,
        "unlisted_spelled": 0,
        "unlisted_varies": 0,
        "unlisted_reply": 0,
        "seen_words": 1,
        "new_words": 0,
        "unknown_in_slot": 0,
        "unknown_in_doubt": 0,
        "cuts_name": -6,
        "typed": 5.5,
        "typed_piece": 2,
        "unread": 4,
        "not_of_type": -3,
        "loose_number": 2,
        "pattern": 5.5,
        "expected": 1,
        "reply": 4,
        "repeated_reply": -4,
    },
    confidence={
        "bias": 0,
        "odds": 0.5,
        "slots": 0,
        "intent": 0,
        "tags": 0,
        "dissimilarity": -1,
        "replaced_words": -1,
        "other_onset": -0.5,
        "new_words": 0,
        "unknown_words": -0.2,
        "unseen_shape": -0.3,
        "overruled_tags": 0.1,
        "reply": 0,
        "strain": -0.5,  # No text has it, so fitting leaves it. `benchmarks.listening` chose it.
    },
)

_AGAINST_A_READING = """rank score_gap unknown_words unseen_shape within_longer differing_sounds
    dissimilarity differing_consonants differing_syllables replaced_words other_onset extra_words
    lacking_words lacking_symbols extra_symbols"""
READING_BOUNDS: dict[str, Range] = {
    **dict.fromkeys(_AGAINST_A_READING.split(), (None, 0)),
    "exact": (0.5, None),  # What was heard outweighs what only sounds the same.
    "intent": (1, 1),  # The readings are those of the intent that was chosen.
    # Only callers' dates are typed, and all were asked for. These decide in any sentence.
    "typed": (4, None),
    "unread": (3, None),
    "typed_piece": (1, 1.5),
    "not_of_type": (None, -2.5),
    # No set has an open list of names, where these decide whether a new one is taken whole.
    "cuts_name": (None, -3),
    "new_words": (-1, None),
}
_AGAINST_CONFIDENCE = (
    "dissimilarity replaced_words other_onset new_words unknown_words unseen_shape"
)
CONFIDENCE_BOUNDS: dict[str, Range] = {
    **dict.fromkeys(_AGAINST_CONFIDENCE.split(), (None, 0)),
    **dict.fromkeys(("odds", "slots", "intent", "tags", "overruled_tags"), (0, None)),
}

"""Requests that must not be acted on: a closed slot's value becomes a word that its list lacks."""

import random
from collections.abc import Sequence

from rapidfuzz import fuzz

from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.values.pronouncing import is_english_word
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.tokenizers import WORD_MARK
from fairseq_wlm.text.utterance import Utterance

_SHORTEST_WORD = 4
_NEW_WORD_SHARE = 0.4
# Things of one kind have more alike names than any two words, so the nearest of a few is taken.
_DRAWS = (1, 5, 20)


def with_unlisted_values(
    labeler: Labeler, given: Sequence[Utterance], rng: random.Random
) -> list[Utterance]:
    """A copy of each utterance that has a closed slot, with a word or all of one value replaced."""
    closed = {name for name, each in labeler.resolvers.items() if each.is_closed}
    words = _common_words(labeler) if closed else []
    found = []
    for each in given if words else ():
        if own := [span for span in spans(each.tags or ()) if span.name in closed]:
            name, start, end = rng.choice(own)
            place = rng.randrange(start, end)
            first, last = rng.choice([(start, end), (place, place + 1)])
            said = " ".join(each.words[first:last]).lower()
            drawn = _drawn(words, rng)
            word = max(drawn, key=lambda other: fuzz.ratio(other, said))
            value = " ".join((*each.words[start:first], word, *each.words[last:end]))
            if labeler.resolve(name, value) is None:
                origins = [*range(first + 1), *range(last, len(each.words))]
                found.append(
                    each.reworded([*each.words[:first], word, *each.words[last:]], origins)
                )
    return found


def _drawn(words: Sequence[str], rng: random.Random) -> list[str]:
    """Some words, or some that no dictionary has, as it lacks many names of products."""
    count = rng.choice(_DRAWS)
    if rng.random() >= _NEW_WORD_SHARE:
        return rng.choices(words, k=count)
    pairs = (rng.choices(words, k=2) for _ in range(count))
    return [one[: len(one) // 2] + other[len(other) // 2 :] for one, other in pairs]


def _common_words(labeler: Labeler) -> list[str]:
    """Whole words from the encoder's vocabulary, which the examples do not have."""
    pieces = (each.removeprefix(WORD_MARK) for each in labeler.vocabulary.entries)
    words = [e for e in pieces if len(e) >= _SHORTEST_WORD and e.isalpha() and e.islower()]
    is_english = labeler.domain.language.startswith("en")
    return [
        each
        for each in words
        if each not in labeler.domain.words and (not is_english or is_english_word(each))
    ]

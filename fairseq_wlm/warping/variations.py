"""Other ways in which a labelled request may be said or heard. The labels go with the words."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.text.alignment import align_words, origins_of_parts
from fairseq_wlm.text.iob import Span, spans, tags_of
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import Words

_KEPT_SHARE = 0.3  # Of a shortened example's other slots, and of the runs of words between them.
_RANDOM_SHARE = 0.2  # Of an unlabelled sentence's words.


def values_by_intent(examples: Sequence[Utterance]) -> dict[tuple[str | None, str], list[Words]]:
    """The distinct values of each intent's slots. Another intent's might change the meaning."""
    values: dict[tuple[str | None, str], dict[Words, None]] = defaultdict(dict)
    for each in examples:
        for name, start, end in spans(each.tags or ()):
            values[each.intent, name][each.words[start:end]] = None
    return {key: list(found) for key, found in values.items()}


def with_other_values(given: Utterance, value_for: Callable[[str], Sequence[str]]) -> Utterance:
    """A copy in which each slot has the words that `value_for` gives its name, if any."""
    slots = spans(given.tags or ())
    if not slots:
        return given
    words: list[str] = []
    found, done = [], 0
    for name, start, end in slots:
        words += given.words[done:start]
        value, done = value_for(name) or given.words[start:end], end
        found.append(Span(name, len(words), len(words) + len(value)))
        words += value
    words += given.words[done:]
    return replace(given, words=tuple(words), tags=tags_of(found, len(words)))


def shortened(given: Utterance, rng: random.Random) -> Utterance:
    """A terse form of a request: one of its slots, and a few of its other parts."""
    slots = spans(given.tags or ())
    if not slots:
        return given
    edges = {edge for each in slots for edge in (each.start, each.end)}
    needed = rng.choice(slots).start
    kept = [
        place
        for start, end in pairwise(sorted({0, *edges, len(given.words)}))
        if start == needed or rng.random() < _KEPT_SHARE
        for place in range(start, end)
    ]
    return given.reworded([given.words[place] for place in kept], kept)


def with_random_words(
    given: Utterance, pools: Sequence[Sequence[str]], rng: random.Random
) -> Utterance:
    """RAND on whole words, each from one of the `pools`. Its labels may not hold, and so go."""
    words = (
        rng.choice(rng.choice(pools)) if rng.random() < _RANDOM_SHARE else word
        for word in given.words
    )
    return Utterance(tuple(words))


def as_heard(said: Utterance, heard: Sequence[str], recogniser: SimulatedRecogniser) -> Utterance:
    """The words that `recogniser` heard, with the labels of what was said.

    They get their tags as `wlm align` would give them, unless the recogniser `tags_parts`.
    """
    aligned = align_words(said.words, heard)
    origins = origins_of_parts(aligned) if recogniser.tags_parts else aligned.origins
    return said.reworded(heard, origins)

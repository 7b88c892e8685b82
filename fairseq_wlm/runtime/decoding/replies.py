"""Replies to a question. Once an assistant has asked for a slot, bare words can be its value."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from ...text.cue_words import base_language
from ...text.hesitations import is_hesitation
from ...text.iob import OUTSIDE
from ..values.spelling import may_be_symbol
from .domain import Domain
from .hypotheses import Hypothesis
from .small_talk import AROUND_A_VALUE, NO_NAME

_LONGEST_NAME = 5  # In words.


class Reply(NamedTuple):
    """The words of a hypothesis that a value must cover, to be all that was said."""

    start: int
    end: int
    spans: list[tuple[int, int]]  # Those words, with and without what may be letters beside them.
    may_be_name: bool  # Whether an open slot may take them as they are.
    is_request: bool  # Whether the hypothesis seems to be another request instead.

    @classmethod
    def of(cls, each: Hypothesis, domain: Domain, expected: Collection[str]) -> "Reply | None":
        words, language, carriers = each.bare, domain.language, domain.carrier_words
        meaningful = meaningful_words(each, language)
        new = [place for place in meaningful if words[place] not in carriers]
        # A typed value, such as `friday`, may be all words that the examples left unlabelled.
        if not (own := new or meaningful):
            return None
        first, last = start, end = own[0], own[-1] + 1
        while first and may_be_symbol(each.texts[first - 1], language):
            first -= 1
        while last < len(words) and may_be_symbol(each.texts[last], language):
            last += 1
        starts = {start, first, min(first + 1, start)}
        intent = each.tagged.labelled.intent
        is_other = intent is not None and intent not in domain.intents_with(expected)
        length = len(each.text[each.words[start].start : each.words[end - 1].end].split())
        return cls(
            start=start,
            end=end,
            spans=sorted(product(starts, {end, last})),
            may_be_name=length <= _LONGEST_NAME and _may_be_name(each, words, language),
            is_request=not new or (is_other and 2 * len(new) < len(meaningful)),
        )


def meaningful_words(each: Hypothesis, language: str) -> list[int]:
    """The places of the words that are neither hesitations nor what comes around any value."""
    around = AROUND_A_VALUE if language.startswith("en") else ()
    return [
        place
        for place, word in enumerate(each.bare)
        if word and not (word in around or is_hesitation(word, language))
    ]


def _may_be_name(each: Hypothesis, words: Sequence[str], language: str) -> bool:
    """In a language whose small talk we do not know, only the tagger can vouch for a name."""
    others = NO_NAME.get(base_language(language))
    if others is None:
        return any(tag != OUTSIDE for tag in each.tagged.labelled.tags or ())
    return {*others.split()}.isdisjoint(words)

"""What our own recogniser's language model may have talked it out of hearing.

A word that the examples lack is costly to the guided search, which may rather leave it out. So its
hypothesis is compared with that of the unguided search.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ...text.cue_words import bare_words, cue_words
from ...text.hesitations import is_hesitation
from ...text.normalization import Normalization
from ...text.transcript import Transcript
from ...text.words import join_words
from ..listening.lexicon import as_spoken
from ..values.types import quantities
from .clauses import Clause
from .deciding import Question
from .domain import Domain

_LEAST_LOST = 3  # Letters.


def about_recognition(
    heard: Transcript, clauses: Sequence[Clause], domain: Domain
) -> Iterator[Question]:
    """A question if the search was cut off, or made up most words; and one for any that it lost."""
    if heard.search is None:
        return
    chosen, language = clauses[0].choice.hypothesis, domain.language
    unguided, guided = (_words(e, chosen.spelling) for e in (heard.search.unguided, chosen.text))
    if heard.search.is_cut_off or _is_far_longer(guided, unguided):
        yield Question("unread", slot=None)
    for words in _left_out(unguided, guided, language):
        yield Question("unread", slot=None, words=join_words(words))
    numbers = [quantities(each, language) for each in (heard.search.unguided, chosen.text)]
    # A list may lack 14 ounces, and so make 16 of them.
    if (lost := [e for e in numbers[0] if e not in numbers[1]]) and {*numbers[1]} - {*numbers[0]}:
        yield Question("unread", slot=None, words=" ".join(lost))
    for word in sorted(cue_words(language).reversing.intersection(unguided).difference(guided)):
        yield Question("unread", slot=None, words=word)


def _left_out(unguided: list[str], guided: list[str], language: str) -> Iterator[list[str]]:
    """The runs of words that have nothing in their place, or something half as long."""
    articles = cue_words(language).articles
    for _, start, end, first, last in SequenceMatcher(None, unguided, guided, False).get_opcodes():
        words = [
            e for e in unguided[start:end] if not (e in articles or is_hesitation(e, language))
        ]
        if _is_far_longer(words, guided[first:last]):
            yield words


def _is_far_longer(words: list[str], others: list[str]) -> bool:
    letters, other_letters = len("".join(words)), len("".join(others))
    return letters - other_letters >= max(_LEAST_LOST, other_letters)


def _words(text: str, spelling: Normalization) -> list[str]:
    """Its words, with numbers spelled out, since the two searches may write them differently."""
    return bare_words(as_spoken(" ".join(spelling.apply(text.split()).tokens)).split())

"""The features of a near match: how a listed value differs from the words that were heard."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel, LCSseq

from ...text.words import comparable
from .index import Entry, Match
from .meaning import Features, Phrase
from .pronouncing import pronounced
from .sounds import Key, outline_of
from .spelling import rhymes_of, symbols_of

_SHORTEST_BEGINNING = 3  # In phones.
_MOST_ADDED = 2  # Letters, by which half of a name may be heard longer than it is.


def as_written(entry: Entry) -> Features:
    """Those of a perfect match by sound, and more, so that no near match can outweigh it."""
    return {"listed": 1, "exact": 1, "common_sounds": len(entry.code) / 10}


def by_sound(phrase: Phrase, match: Match) -> Features:
    """A long value shares much with any words that have one of its own: `oat milk`, `soy milk`.

    So the words that differ are also compared by themselves.
    """
    features = {
        "listed": 1,
        "common_sounds": match.common / 10,
        "differing_sounds": match.differing / 10,
        "dissimilarity": 1 - match.similarity,
        **_by_kind_of_sound(phrase.key, match.entry.key),
    }
    heard, listed = words_of(phrase.text), words_of(match.entry.wording)
    extra = [word for word in heard if word not in listed]
    lacking = [word for word in listed if word not in heard]
    if phrase.key.sounds == match.entry.key.sounds:
        return features
    features["other_name"] = is_name(phrase.text) and is_name(match.entry.wording)
    if extra and lacking:
        own_share = len("".join(extra + lacking)) / len("".join((*heard, *listed)))
        features["replaced_words"] = min((1 - match.similarity) / own_share, 1)
        features["other_onset"] = _onset(extra) != _onset(lacking)
        features["cut_short"] = max(
            likeness_to_beginning(phrase, match.entry) - match.similarity, 0
        )
    else:
        features["extra_words"], features["lacking_words"] = len(extra), len(lacking)
    return features


def by_spelling(symbols: str, entry: Entry) -> Features:
    """The counts of an alignment of spelled symbols with a value's."""
    listed = symbols_of(entry.wording)
    same = LCSseq.similarity(symbols, listed)
    alike = LCSseq.similarity(rhymes_of(symbols), rhymes_of(listed))
    lacking, extra = len(listed) - alike, len(symbols) - alike
    replaced = min(lacking, extra)
    # A recording often begins late or ends early.
    ends = (listed[: len(symbols)], listed[-len(symbols) :])
    is_end = any(LCSseq.similarity(rhymes_of(symbols), rhymes_of(each)) == alike for each in ends)
    cut_off = lacking - replaced if is_end else 0
    return {
        "spelled": 1,
        "same_symbols": same,
        "rhyming_symbols": alike - same,
        "replaced_symbols": replaced,
        "lacking_symbols": lacking - replaced - cut_off,
        "cut_off_symbols": cut_off,
        "extra_symbols": extra - replaced,
        "spelled_exactly": symbols == listed,
        "spelled_ends": (symbols[0] == listed[0]) + (symbols[-1] == listed[-1]),
    }


def likeness_to_beginning(phrase: Phrase, entry: Entry) -> float:
    """How like the words are to a value whose end was lost, as `indian` is to `indianapolis`."""
    heard = phrase.key.sounds
    if not _SHORTEST_BEGINNING <= len(heard) < len(entry.key.sounds):
        return 0
    beginning = Key(sounds=entry.key.sounds[: len(heard)])
    return Indel.normalized_similarity(Key(sounds=heard).code, beginning.code)


def is_half_of(symbols: str, entry: Entry) -> bool:
    """Whether what was heard is nearer to one word of a name than to all of it."""
    words = list(map(symbols_of, entry.wording.split()))
    if len(words) < 2 or not is_name(entry.wording):
        return False
    whole = Indel.normalized_similarity(symbols, "".join(words))
    ends = (word for word in (words[0], words[-1]) if len(symbols) <= len(word) + _MOST_ADDED)
    return any(Indel.normalized_similarity(symbols, word) > whole for word in ends)


def is_name(wording: str) -> bool:
    """Whether a value is written as a name: in words alone, with capitals at both ends."""
    words = wording.split()
    return words[0][0].isupper() and words[-1][0].isupper() and not re.search(r"\d", wording)


@lru_cache(maxsize=1 << 14)
def words_of(text: str) -> Sequence[str]:
    return tuple(re.findall(r"\w+", comparable(text).replace("'", "")))


def _by_kind_of_sound(heard: Key, listed: Key) -> Features:
    """A recogniser keeps the consonants and the rhythm of a word better than its vowels."""
    one, other = outline_of(heard.sounds), outline_of(listed.sounds)
    return {
        "differing_consonants": Indel.distance(one.consonants, other.consonants),
        "differing_syllables": abs(one.syllables - other.syllables),
    }


def _onset(words: Sequence[str]) -> str:
    """The class of the first sound. Recognisers seldom change it."""
    return Key(sounds=pronounced(words[0]).lstrip("h")[:1]).code[:1]

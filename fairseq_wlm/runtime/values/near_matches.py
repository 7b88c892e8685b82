"""The meanings of words that are none of a slot's values: misheard, spelled out, or unlisted."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rapidfuzz import fuzz

from ..deadline import check_time
from ..limits import LIMITS
from . import likeness, spelling, types
from .index import Entry, Match
from .meaning import Features, Meaning, Phrase
from .pronouncing import is_english_word

if TYPE_CHECKING:
    from .resolver import Resolver

_SHORTEST_REDUNDANT_CODE = 5  # In symbols.


class _Near(NamedTuple):
    entry: Entry
    features: Features
    similarity: float
    is_half: bool = False


class NearMatcher:
    """A closed slot may take any near value. An open one takes only what sounds the same."""

    def __init__(self, resolver: "Resolver") -> None:
        self._resolver, self._language = resolver, resolver.language

    def meanings(self, phrases: Sequence[Phrase]) -> list[list[Meaning]]:
        choose = self._in_closed_list if self._resolver.is_closed else self._in_open_list
        found = zip(phrases, self._near(phrases), self._misheard(phrases), strict=True)
        return [[*misheard, *choose(phrase, near)] for phrase, near, misheard in found]

    def homophone(self, phrase: Phrase) -> Meaning | None:
        """The listed value that is pronounced as the phrase is."""
        for index in self._resolver.indexes:
            entry = index.with_sounds(phrase.key)
            if not entry and (spelled := index.with_spelled(phrase.key)):
                # The dictionary tells Joan from John, and the rules of spelling do not.
                heard, listed = ({*likeness.words_of(e)} for e in (phrase.text, spelled.wording))
                entry = None if all(map(is_english_word, heard ^ listed)) else spelled
            if entry and self._keeps_quantities(phrase, entry.wording):
                return Meaning(entry.value, "sound", {**likeness.as_written(entry), "exact": 0})
        return None

    def _in_closed_list(self, phrase: Phrase, near: Sequence[_Near]) -> Iterator[Meaning]:
        for each in near:
            if not each.is_half:
                features = {**each.features, **self._resolver.prior_of(each.entry)}
                yield Meaning(each.entry.value, "sound", features)
        if halves := [each for each in near if each.is_half]:
            features = {"half_name": 1, "half_dissimilarity": 1 - halves[0].similarity}
            yield Meaning(None, "none", features, doubt="ambiguous", options=_options(halves))
        is_spelled = any("spelled" in each.features for each in near)
        features = {
            "unlisted": 1,
            "unlisted_spelled": is_spelled,
        }
        yield Meaning(None, "none", features, doubt="unlisted", options=_options(near))

    def _in_open_list(self, phrase: Phrase, near: Sequence[_Near]) -> Iterator[Meaning]:
        spelled = [each for each in near if each.features.get("spelled_exactly")]
        options = _options([each for each in near if each.similarity >= LIMITS.near_name])
        if same := self.homophone(phrase):
            options = list(dict.fromkeys([same.value, *options]))
            is_alone = len(options) == 1
            yield same if is_alone else Meaning(None, "none", same.features, "ambiguous", options)
        elif spelled:
            yield Meaning(spelled[0].entry.value, "sound", spelled[0].features)
        else:
            yield self._resolver.as_heard(phrase.text)._replace(options=options)

    def _near(self, phrases: Sequence[Phrase]) -> list[list[_Near]]:
        """The values that are near each phrase, the nearest first."""
        found: list[list[_Near]] = [[] for _ in phrases]
        spelled = [
            (place, symbols)
            for place, phrase in enumerate(phrases)
            if spelling.is_spelled(phrase.words, self._language)
            for symbols in self._spellings(phrase)
            if len(symbols) > 1
        ]
        said = sorted({*range(len(phrases))} - {place for place, _ in spelled})
        for index in self._resolver.indexes:
            nearest = index.nearest([phrases[place].key for place in said], LIMITS.neighbours)
            for place, matches in zip(said, nearest, strict=True):
                check_time()
                found[place] += self._by_sound(phrases[place], matches)
            if spelled:
                entries = index.nearest_spelled([each for _, each in spelled], LIMITS.neighbours)
                for (place, symbols), each in zip(spelled, entries, strict=True):
                    found[place] += self._by_spelling(phrases[place], symbols, each)
            as_symbols = ((place, spelling.symbols_of(phrases[place].text)) for place in said)
            for place, symbols in (*as_symbols, *spelled):
                named = index.with_end_word(symbols, LIMITS.most_options)
                found[place] += [_Near(e, {}, 1, is_half=True) for e in named if self._is_name(e)]
        return [sorted(each, key=lambda near: -near.similarity) for each in found]

    def _spellings(self, phrase: Phrase) -> list[str]:
        forms = spelling.spellings(phrase.words, self._language)
        forms.append(spelling.by_initials(phrase.words, self._language))
        return list(dict.fromkeys(map(spelling.symbols_of, forms)))

    def _by_sound(self, phrase: Phrase, matches: Sequence[Match]) -> Iterator[_Near]:
        symbols = spelling.symbols_of(phrase.text)
        least = max(LIMITS.least_similarity, *(e.similarity - LIMITS.lead for e in matches), 0)
        for match in matches:
            entry = match.entry
            is_near = match.similarity >= least or (
                likeness.likeness_to_beginning(phrase, entry) >= LIMITS.near_name
            )
            if is_near and self._keeps_quantities(phrase, entry.wording):
                features = likeness.by_sound(phrase, match)
                is_half = phrase.key.sounds != entry.key.sounds and likeness.is_half_of(
                    symbols, entry
                )
                yield _Near(entry, features, match.similarity, is_half)

    def _by_spelling(
        self, phrase: Phrase, symbols: str, entries: Sequence[Entry]
    ) -> Iterator[_Near]:
        for entry in entries:
            listed = spelling.symbols_of(entry.wording)
            by_rhymes = fuzz.ratio(*map(spelling.rhymes_of, (symbols, listed))) / 100
            similarity = (by_rhymes + fuzz.ratio(symbols, listed) / 100) / 2
            code = "".join(word for word in entry.wording.split() if not word.isalpha())
            if len(code) >= _SHORTEST_REDUNDANT_CODE and spelling.is_code(entry.wording):
                may_be = True  # Its digits are misheard as its letters are, and the rest shows it.
            else:  # `room 102A` is not `room 101A`.
                has_digits = any(map(str.isdigit, entry.wording))
                is_alike = by_rhymes == 1 and self._keeps_quantities(phrase, entry.wording)
                may_be = not has_digits or symbols == listed or is_alike
            if may_be and similarity >= LIMITS.least_similarity:
                features = likeness.by_spelling(symbols, entry)
                yield _Near(entry, features, similarity, likeness.is_half_of(symbols, entry))

    def _is_name(self, entry: Entry) -> bool:
        return likeness.is_name(entry.wording) or not self._resolver.is_closed

    def _misheard(self, phrases: Sequence[Phrase]) -> list[list[Meaning]]:
        """Each phrase's meanings as a known misheard form. A closed slot takes near ones too."""
        found: list[list[Meaning]] = [[] for _ in phrases]
        least = LIMITS.near_form if self._resolver.is_closed else 1
        for forms in self._resolver.misheard_indexes:
            nearest = forms.nearest([each.key for each in phrases], LIMITS.neighbours)
            for meanings, phrase, matches in zip(found, phrases, nearest, strict=True):
                is_known = any(not match.differing for match in matches)
                for match in matches[: 1 if is_known else None]:
                    said = match.entry.value
                    if match.similarity >= least and self._keeps_quantities(phrase, said):
                        entry = self._resolver.entry(said)
                        features = {"known_mishearing": 1, "differing_sounds": match.differing / 10}
                        meanings.append(Meaning(entry.value if entry else said, "sound", features))
        return found

    def _keeps_quantities(self, phrase: Phrase, wording: str) -> bool:
        """Whether the phrase and the wording say the same numbers, or one of them says none."""
        listed = types.quantities(wording, self._language)
        heard = listed and types.quantities(phrase.text, self._language)
        return not heard or _with_tens_as_teens(heard) == _with_tens_as_teens(listed)


def _options(near: Sequence[_Near]) -> list[Any]:
    return list(dict.fromkeys(each.entry.value for each in near))[: LIMITS.most_options]


def _with_tens_as_teens(quantities: Sequence[str]) -> list[str]:
    """The numbers with 30 to 90 as 13 to 19: sixty sounds like sixteen, as no other pairs do."""
    return [re.sub(r"^([3-9])0$", r"1\1", each) for each in quantities]

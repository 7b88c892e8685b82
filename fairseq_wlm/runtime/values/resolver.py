"""What a span of words may mean in a slot, and how strongly its sound says so."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from ...errors import WlmError
from ...text.normalization import Normalization
from ...text.words import comparable, join_words, strip_punctuation
from ..deadline import check_time
from . import types
from .catalogue import PATTERN, Catalogue
from .index import Entry, Match, ValueIndex
from .patterns import match_pattern
from .pronouncing import is_english_word
from .sounds import Key, key_of

_MOST_RIVALS = 5  # The nearest values that are weighed for a span.


class Weights:
    """Evidence in nats, chosen on development data. A sound of a code is about three symbols."""

    common = 0.2  # For each symbol that a span and a value share.
    differing = 0.2  # Against each that they do not.
    misheard = 4  # The symbols that a value differs by from what it is known to be heard as.
    seen = 1.0  # For an open slot's value that training had.
    frequency = 0.5  # Of a value's log share in training.
    typed = 4.0
    least_similarity = 0.6  # For a closed slot.
    least_for_misheard = 0.7
    least_for_prefix = 0.7
    shortest_prefix = 3  # Sounds.
    shortest_homophone = 5  # Sounds. A short new name often sounds like a known one.


class Meaning(NamedTuple):
    value: Any  # None for the words themselves.
    match: str  # exact, synonym, sound, type, pattern or none.
    evidence: float
    differing: float = 0
    for_length: float = 0  # That part of the evidence which says nothing for its hypothesis.


class Phrase(NamedTuple):
    words: Sequence[str]
    key: Key

    @property
    def text(self) -> str:
        return join_words(self.words)


UNMATCHED = Meaning(None, "none", 0)


class Resolver:
    """One slot's catalogue. Values that are added later get an index of their own."""

    def __init__(
        self, catalogue: Catalogue, normalization: Normalization, base: "Resolver | None" = None
    ) -> None:
        self._own, self._base, self._normalization = catalogue, base, normalization
        earlier = base.settings if base else Catalogue()
        self.settings: Catalogue = earlier | Catalogue(
            {}, {}, catalogue.patterns, catalogue.closed, catalogue.type
        )
        self.is_declared: bool = catalogue.is_declared or bool(base and base.is_declared)
        self.has_list: bool = bool(catalogue.listed) or bool(base and base.has_list)
        self.is_closed = bool(self.settings.closed) and not self.settings.type
        self._language = normalization.language or "en"

    @cached_property
    def indexes(self) -> list[ValueIndex]:
        """The latest first."""
        own = ValueIndex(self._own, self._normalization)
        return [own, *(self._base.indexes if self._base else ())]

    @cached_property
    def heard_indexes(self) -> list[ValueIndex]:
        """A misheard form is a wording, and its value is the wording that was said."""
        heard = self._own.heard
        for wording in {*heard.values()}:
            self._entry(wording)  # So that a mistake shows at once.
        own = [ValueIndex(Catalogue(heard), self._normalization)] if heard else []
        return own + (self._base.heard_indexes if self._base else [])

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of its values."""
        return frozenset(w for index in self.indexes for e in index.by_wording for w in e.split())

    def meanings(self, phrases: Sequence[Phrase], now: datetime) -> list[list[Meaning]]:
        """For each phrase. One that cannot be this slot has none."""
        found = [self.exact_meaning(phrase, now) for phrase in phrases]
        results = [[each] if each else [] for each in found]
        if self.settings.type:
            return results
        inexact = [place for place, each in enumerate(found) if not each]
        misheard = self._misheard([phrases[place] for place in inexact]) if inexact else []
        for place, meanings in zip(inexact, misheard, strict=True):
            results[place] = meanings or (
                [] if self.is_closed else [self._homophone(phrases[place]) or UNMATCHED]
            )
        if inexact and self.is_closed:
            keys = [phrases[place].key for place in inexact]
            for index in self.indexes:
                for place, matches in zip(inexact, index.nearest(keys, _MOST_RIVALS), strict=True):
                    near = [self._sounded(m) for m in matches if self._is_near(phrases[place], m)]
                    results[place] += near
        return results

    def exact_meaning(self, phrase: Phrase, now: datetime) -> Meaning | None:
        """By its spelling, its type or a pattern, and never by its sound."""
        check_time()
        kind = self.settings.type
        if (entry := self._spelled(phrase)) and (entry.is_listed or not kind):
            is_synonym = comparable(entry.value) != comparable(entry.wording)
            typed = self._typed(entry.value, now)
            value = entry.value if typed is None else typed
            evidence = self._evidence(Match(entry, len(entry.code), 0))
            match = "synonym" if is_synonym else "exact" if typed is None else "type"
            return Meaning(value, match, evidence)
        length = Weights.common * len(phrase.key.letters)  # So that the whole beats a part.
        patterns = self.settings.patterns if not self.is_closed else ()
        if patterns and (value := match_pattern(patterns, phrase.words, self._language)):
            return Meaning(value, PATTERN, Weights.typed + length, for_length=length)
        typed = self._typed(phrase.text, now)
        if typed is None or not self._allows(typed, now):
            return None
        return Meaning(typed, "type", Weights.typed + length, for_length=length)

    def _allows(self, typed: Any, now: datetime) -> bool:
        """A typed slot is closed only by a list."""
        if not (self.settings.closed and self.has_list):
            return True
        entries = (each for index in self.indexes for each in index.by_wording.values())
        return any(each.is_listed and self._typed(each.value, now) == typed for each in entries)

    def _typed(self, text: str, now: datetime) -> Any:
        kind = self.settings.type
        return types.parse(kind, text, now, self._language) if kind in types.TYPES else None

    def _spelled(self, phrase: Phrase) -> Entry | None:
        found = [e for index in self.indexes if (e := index.by_letters.get(phrase.key.letters))]
        if not found:
            return None
        text = comparable(phrase.text)
        wordings = text, strip_punctuation(text)
        same = (index.by_wording.get(each) for index in self.indexes for each in wordings)
        return max((*filter(None, same), *found), key=lambda entry: entry.is_listed)

    def _misheard(self, phrases: Sequence[Phrase]) -> list[list[Meaning]]:
        """By what values are known to be heard as. A closed slot takes what is near that, too."""
        found: list[list[Meaning]] = [[] for _ in phrases]
        for forms in self.heard_indexes:
            nearest = forms.nearest([each.key for each in phrases], _MOST_RIVALS)
            for meanings, phrase, matches in zip(found, phrases, nearest, strict=True):
                for match in matches:
                    is_near = self.is_closed and match.similarity >= Weights.least_for_misheard
                    said = self._entry(match.entry.value)
                    if (is_near or not match.differing) and self._keeps_quantities(phrase, said):
                        common = min(match.common, len(said.code)) - Weights.misheard
                        differing = match.differing + Weights.misheard
                        meanings.append(self._sounded(Match(said, common, differing)))
        return found

    def _entry(self, wording: str) -> Entry:
        known = (index.by_wording.get(comparable(wording)) for index in self.indexes)
        if entry := next(filter(None, known), None):
            return entry
        if self.is_closed:
            raise WlmError(f"heard names {wording!r:.60}, which its closed slot lacks. List it.")
        key = key_of(wording, self._normalization)
        return Entry(wording, wording, key, key.code, False, 0)

    def _homophone(self, phrase: Phrase) -> Meaning | None:
        for index in self.indexes:
            entry = index.by_sounds.get(phrase.key.sounds)
            if not entry and (spelled := index.by_spelled.get(phrase.key.spelled)):
                # The dictionary tells Joan from John, and the rules of spelling do not.
                sides = ({*comparable(text).split()} for text in (phrase.text, spelled.wording))
                differing = (strip_punctuation(w) for w in set.__xor__(*sides))
                entry = None if all(map(is_english_word, differing)) else spelled
            is_long = len(phrase.key.sounds) >= Weights.shortest_homophone
            if entry and (is_long or entry.is_listed) and self._keeps_quantities(phrase, entry):
                return self._sounded(Match(entry, len(entry.code) - 1, 1))
        return None

    def _is_near(self, phrase: Phrase, match: Match) -> bool:
        check_time()
        entry = match.entry
        is_near = match.similarity >= Weights.least_similarity or _begins(phrase.key, entry.key)
        return is_near and self._keeps_quantities(phrase, entry)

    def _keeps_quantities(self, phrase: Phrase, entry: Entry) -> bool:
        heard, listed = (types.quantities(t, self._language) for t in (phrase.text, entry.wording))
        return not (heard and listed) or _as_heard(heard) == _as_heard(listed)

    def _sounded(self, match: Match) -> Meaning:
        return Meaning(match.entry.value, "sound", self._evidence(match), match.differing)

    def _evidence(self, match: Match) -> float:
        if not (self.is_closed or match.entry.is_listed):
            return Weights.seen
        evidence = Weights.common * match.common - Weights.differing * match.differing
        return evidence + Weights.frequency * match.entry.log_share * self.is_closed


def _begins(heard: Key, value: Key) -> bool:
    """Whether it sounds like the value with its end lost, as `indian` for `indianapolis`."""
    start = Key("", value.sounds[: len(heard.sounds)])
    similarity = Indel.normalized_similarity(Key("", heard.sounds).code, start.code)
    return len(heard.sounds) >= Weights.shortest_prefix and similarity >= Weights.least_for_prefix


def _as_heard(quantities: Sequence[str]) -> list[str]:
    """Sixty and sixteen sound almost the same, and no other two numbers do."""
    return [re.sub(r"^([3-9])0$", r"1\1", each) for each in quantities]


def resolvers_for(
    catalogues: Mapping[str, Catalogue],
    normalization: Normalization,
    base: Mapping[str, Resolver] | None = None,
) -> dict[str, Resolver]:
    """A resolver for each slot, on top of any in `base`."""
    base = base or {}
    added = {
        name: Resolver(each, normalization, base.get(name)) for name, each in catalogues.items()
    }
    return {**base, **added}

"""Entity resolution: the values that a span of words may have in a slot, each with a score."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from ...errors import WlmError
from ...text.normalization import Normalization
from ...text.words import comparable, join_words, strip_punctuation
from ..deadline import check_time
from ..schema.answer import DoubtReason, MatchKind
from . import types
from .catalogue import PATTERN, Catalogue
from .index import Entry, Match, ValueIndex
from .patterns import match_pattern
from .pronouncing import is_english_word
from .sounds import Key, key_of

_MOST_NEIGHBOURS = 5  # The nearest values that are weighed for a span.


class MatchWeights:
    """The weights and thresholds of a match between a span and a value.

    Weights are in nats, and were chosen on development data. A symbol is a character of `Key.code`,
    in which one phone with its spelling takes about three.
    """

    common = 0.2  # For each symbol that a span and a value share.
    differing = 0.2  # Against each that they do not.
    misheard = 4  # The edit distance that is charged for matching a known misheard form.
    seen = 1.0  # For an open slot's value that training had.
    frequency = 0.5  # Of a value's log share in training.
    typed = 4.0  # For a span that parses as the slot's type, or matches its pattern.
    least_similarity = 0.6  # For a closed slot.
    least_for_misheard = 0.7  # The least similarity to a known misheard form.
    least_for_prefix = 0.7  # The least similarity to the beginning of a value.
    shortest_prefix = 3  # In phones.
    shortest_homophone = 5  # In phones. A short new name often sounds like a known one.


class Meaning(NamedTuple):
    """One value that a span may have, and how it was matched."""

    value: Any  # None for the words themselves.
    match: MatchKind
    evidence: float  # In nats.
    differing: float = 0  # The edit distance from the span to the value.
    # The part of `evidence` that favours a longer span. It does not count between hypotheses.
    length_bonus: float = 0
    doubt: DoubtReason | None = None  # Why there is no value, though the words are this slot's.


class Phrase(NamedTuple):
    """The words of a span, with their phonetic key."""

    words: Sequence[str]
    key: Key

    @property
    def text(self) -> str:
        return join_words(self.words)


UNMATCHED = Meaning(value=None, match="none", evidence=0)


class Resolver:
    """The matcher of phrases to one slot's values: by gazetteer, sound, type or pattern.

    Values that are added later get a resolver of their own on top of `base`, whose indexes are
    reused.
    """

    def __init__(
        self, catalogue: Catalogue, normalization: Normalization, base: "Resolver | None" = None
    ) -> None:
        self._own, self._base, self._normalization = catalogue, base, normalization
        earlier = base.settings if base else Catalogue()
        self.settings: Catalogue = earlier | replace(catalogue, listed={}, seen={}, heard={})
        self.is_declared: bool = catalogue.is_declared or bool(base and base.is_declared)
        self.has_list: bool = bool(catalogue.listed) or bool(base and base.has_list)
        self.is_closed = bool(self.settings.closed) and not self.settings.type
        self._language = normalization.language or "en"

    @cached_property
    def indexes(self) -> list[ValueIndex]:
        """The indexes of the slot's values, the latest first."""
        own = ValueIndex(self._own, self._normalization)
        return [own, *(self._base.indexes if self._base else ())]

    @cached_property
    def misheard_indexes(self) -> list[ValueIndex]:
        """The indexes of known misheard forms. An entry's value is the wording that was said."""
        heard = self._own.heard
        for wording in {*heard.values()}:
            self._entry(wording)  # So that a mistake shows at once.
        own = [ValueIndex(Catalogue(listed=heard), self._normalization)] if heard else []
        return own + (self._base.misheard_indexes if self._base else [])

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of the slot's values, whether listed or seen in training."""
        return frozenset(w for index in self.indexes for e in index.by_wording for w in e.split())

    def meanings(self, phrases: Sequence[Phrase], now: datetime) -> list[list[Meaning]]:
        """The possible meanings of each phrase. A phrase that cannot fill this slot has none."""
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
                for place, matches in zip(
                    inexact, index.nearest(keys, _MOST_NEIGHBOURS), strict=True
                ):
                    near = [
                        self._meaning_by_sound(m)
                        for m in matches
                        if self._is_near(phrases[place], m)
                    ]
                    results[place] += near
        return results

    def exact_meaning(self, phrase: Phrase, now: datetime) -> Meaning | None:
        """The phrase's meaning by its spelling, its type or a pattern, and never by its sound."""
        check_time()
        if known := self.known_meaning(phrase, now):
            return known
        patterns = self.settings.patterns if not self.is_closed else ()
        if patterns and (value := match_pattern(patterns, phrase.words, self._language)):
            return _by_form(value, PATTERN, phrase)
        typed = self._parse_type(phrase.text, now)
        return None if typed is None else self.typed_meaning(typed, phrase, now)

    def known_meaning(self, phrase: Phrase, now: datetime) -> Meaning | None:
        """The known value that the phrase spells. A typed slot knows only its listed ones."""
        entry = self._exact_entry(phrase)
        if entry is None or (self.settings.type and not entry.is_listed):
            return None
        is_synonym = comparable(entry.value) != comparable(entry.wording)
        typed = self._parse_type(entry.value, now)
        value = entry.value if typed is None else typed
        evidence = self._evidence(Match(entry, common=len(entry.code), differing=0))
        match: MatchKind = "exact" if typed is None else "type"
        return Meaning(value, "synonym" if is_synonym else match, evidence)

    def typed_meaning(self, value: Any, phrase: Phrase, now: datetime) -> Meaning | None:
        """The meaning of a phrase of the slot's type. Its value is None if it cannot be read."""
        meaning = _by_form(value, "type", phrase)
        if value is None:
            return meaning._replace(doubt="unread")
        if not self._is_in_range(value):
            return meaning._replace(value=None, doubt="out_of_range")
        return meaning if self._allows(value, now) else None

    def _is_in_range(self, typed: Any) -> bool:
        least, most = self.settings.minimum, self.settings.maximum
        if self.settings.type not in types.AMOUNT_TYPES:
            return True
        amount = typed["amount"] if isinstance(typed, dict) else typed
        return (least is None or least <= amount) and (most is None or amount <= most)

    def _allows(self, typed: Any, now: datetime) -> bool:
        """Whether the slot takes this parsed value. Only a closed slot with a list refuses any."""
        if not (self.settings.closed and self.has_list):
            return True
        entries = (each for index in self.indexes for each in index.by_wording.values())
        return any(
            each.is_listed and self._parse_type(each.value, now) == typed for each in entries
        )

    def _parse_type(self, text: str, now: datetime) -> Any:
        kind = self.settings.type
        if kind not in types.TYPES:
            return None
        return types.parse(kind, text, now, self._language, self.settings.prefer)

    def _exact_entry(self, phrase: Phrase) -> Entry | None:
        found = [e for index in self.indexes if (e := index.by_letters.get(phrase.key.letters))]
        if not found:
            return None
        text = comparable(phrase.text)
        wordings = text, strip_punctuation(text)
        same = (index.by_wording.get(each) for index in self.indexes for each in wordings)
        return max((*filter(None, same), *found), key=lambda entry: entry.is_listed)

    def _misheard(self, phrases: Sequence[Phrase]) -> list[list[Meaning]]:
        """Each phrase's meanings as a known misheard form. A closed slot takes near ones too."""
        found: list[list[Meaning]] = [[] for _ in phrases]
        for forms in self.misheard_indexes:
            nearest = forms.nearest([each.key for each in phrases], _MOST_NEIGHBOURS)
            for meanings, phrase, matches in zip(found, phrases, nearest, strict=True):
                for match in matches:
                    is_near = self.is_closed and match.similarity >= MatchWeights.least_for_misheard
                    said = self._entry(match.entry.value)
                    if (is_near or not match.differing) and self._keeps_quantities(phrase, said):
                        common = min(match.common, len(said.code)) - MatchWeights.misheard
                        differing = match.differing + MatchWeights.misheard
                        meanings.append(self._meaning_by_sound(Match(said, common, differing)))
        return found

    def _entry(self, wording: str) -> Entry:
        known = (index.by_wording.get(comparable(wording)) for index in self.indexes)
        if entry := next(filter(None, known), None):
            return entry
        if self.is_closed:
            raise WlmError(f"heard names {wording!r:.60}, which its closed slot lacks. List it.")
        key = key_of(wording, self._normalization)
        return Entry(
            wording=wording, value=wording, key=key, code=key.code, is_listed=False, log_share=0
        )

    def _homophone(self, phrase: Phrase) -> Meaning | None:
        for index in self.indexes:
            entry = index.by_sounds.get(phrase.key.sounds)
            if not entry and (spelled := index.by_spelled.get(phrase.key.spelled)):
                # The dictionary tells Joan from John, and the rules of spelling do not.
                heard_words = set(comparable(phrase.text).split())
                value_words = set(comparable(spelled.wording).split())
                differing = map(strip_punctuation, heard_words ^ value_words)
                entry = None if all(map(is_english_word, differing)) else spelled
            is_long = len(phrase.key.sounds) >= MatchWeights.shortest_homophone
            if entry and (is_long or entry.is_listed) and self._keeps_quantities(phrase, entry):
                return self._meaning_by_sound(Match(entry, common=len(entry.code) - 1, differing=1))
        return None

    def _is_near(self, phrase: Phrase, match: Match) -> bool:
        check_time()
        entry = match.entry
        is_near = match.similarity >= MatchWeights.least_similarity or _is_truncation(
            phrase.key, entry.key
        )
        return is_near and self._keeps_quantities(phrase, entry)

    def _keeps_quantities(self, phrase: Phrase, entry: Entry) -> bool:
        """Whether the phrase and the entry say the same numbers, or one of them says none."""
        heard, listed = (types.quantities(t, self._language) for t in (phrase.text, entry.wording))
        return not (heard and listed) or _merge_tens_and_teens(heard) == _merge_tens_and_teens(
            listed
        )

    def _meaning_by_sound(self, match: Match) -> Meaning:
        return Meaning(match.entry.value, "sound", self._evidence(match), match.differing)

    def _evidence(self, match: Match) -> float:
        if not (self.is_closed or match.entry.is_listed):
            return MatchWeights.seen
        evidence = MatchWeights.common * match.common - MatchWeights.differing * match.differing
        return evidence + MatchWeights.frequency * match.entry.log_share * self.is_closed


def _by_form(value: Any, match: MatchKind, phrase: Phrase) -> Meaning:
    """The meaning of a phrase that fits a type or a pattern."""
    length = MatchWeights.common * len(phrase.key.letters)  # So that the whole beats a part.
    return Meaning(value, match, MatchWeights.typed + length, length_bonus=length)


def _is_truncation(heard: Key, value: Key) -> bool:
    """Whether `heard` sounds like `value` with its end lost, as `indian` for `indianapolis`."""
    start = Key(sounds=value.sounds[: len(heard.sounds)])
    similarity = Indel.normalized_similarity(Key(sounds=heard.sounds).code, start.code)
    return (
        len(heard.sounds) >= MatchWeights.shortest_prefix
        and similarity >= MatchWeights.least_for_prefix
    )


def _merge_tens_and_teens(quantities: Sequence[str]) -> list[str]:
    """The numbers with 30 to 90 as 13 to 19: sixty sounds like sixteen, as no other pairs do."""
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

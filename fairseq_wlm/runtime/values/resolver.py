"""Entity resolution: the values that a span of words may have in a slot, each with its features."""

import copy
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from ...errors import WlmError
from ...text.normalization import Normalization
from ...text.words import comparable, strip_punctuation
from ..deadline import check_time
from ..schema.answer import MatchKind
from . import likeness, spelling, types
from .catalogue import PATTERN, Catalogue
from .index import Entry, ValueIndex
from .key_table import KeyTable
from .meaning import Meaning, Phrase
from .near_matches import NearMatcher
from .patterns import match_pattern

_YEAR = re.compile(r"(?:19|20)\d\d\b")
_LEAST_DATED = 5  # So many examples, nearly all with a year, show that a slot needs one.
_MOST_REMEMBERED = 2000
_AS_HEARD = Meaning(value=None, match="none", features={"new_words": 1})
_AS_SEEN = Meaning(value=None, match="exact", features={"seen_words": 1})


class Resolver:
    """The matcher of phrases to one slot's values: by gazetteer, sound, type or pattern.

    Values that are given after training get a resolver of their own on top of `base`, whose
    indexes are reused.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        normalization: Normalization,
        base: "Resolver | None" = None,
        listed_keys: KeyTable | None = None,
    ) -> None:
        """`listed_keys` are those of the catalogue's list, if they are known."""
        self._listed_keys = listed_keys
        self._own, self._base, self._normalization = catalogue, base, normalization
        earlier = base.settings if base else Catalogue()
        self.settings: Catalogue = earlier | replace(catalogue, listed={}, seen={}, heard={})
        self.is_declared: bool = catalogue.is_declared or bool(base and base.is_declared)
        self.has_list: bool = bool(catalogue.listed) or bool(base and base.has_list)
        self.is_closed = bool(self.settings.closed) and not self.settings.type
        self.language = normalization.language or "en"
        self._meanings: dict[Phrase, list[Meaning]] = {}  # Speakers say the same things again.
        self._indexes: dict[bool, ValueIndex] = {}

    @cached_property
    def indexes(self) -> list[ValueIndex]:
        """The indexes of the slot's values, the latest first.

        What training had is a value only in a closed slot that was given no whole list.
        """
        with_seen = self.is_closed and not self.settings.is_whole
        return [layer._index(with_seen) for layer in self._layers]

    @cached_property
    def misheard_indexes(self) -> list[ValueIndex]:
        """The indexes of known misheard forms. An entry's value is the wording that was said."""
        heard = self._own.heard
        for wording in {*heard.values()}:
            self.entry(wording)  # So that a mistake shows at once.
        own = [ValueIndex(Catalogue(listed=heard), self._normalization)] if heard else []
        return own + (self._layers[1].misheard_indexes if self._layers[1:] else [])

    @cached_property
    def near(self) -> NearMatcher:
        return NearMatcher(self)

    def grown(self, more: Catalogue) -> "Resolver":
        """A resolver with `more` too. The keys of the values that it had are not worked out again.

        All that is added after training is one layer, so the answers do not depend on its order.
        """
        if self._base is None:
            return Resolver(more, self._normalization, base=self)
        keys = None
        if self._listed_keys and not more.is_whole:
            new = [each for each in more.listed if each not in self._own.listed]
            keys = self._listed_keys.followed_by(KeyTable.of_wordings(new, self._normalization))
        return Resolver(self._own | more, self._normalization, self._base, listed_keys=keys)

    def afresh(self) -> "Resolver":
        """A copy for one call, which shares the indexes, and has its own memory of phrases."""
        _ = self.indexes, self.misheard_indexes
        other = copy.copy(self)
        other._meanings = {}
        vars(other).pop("near", None)
        return other

    def meanings(self, phrases: Sequence[Phrase], now: datetime) -> list[list[Meaning]]:
        """The possible meanings of each phrase, in a slot that has none of `types.TYPES`."""
        if len(self._meanings) > _MOST_REMEMBERED:
            self._meanings.clear()
        new = [each for each in phrases if each not in self._meanings]
        found = {phrase: self.exact_meaning(phrase, now) for phrase in new}
        inexact = [] if self.settings.type else [each for each in new if not found[each]]
        near = dict(zip(inexact, self.near.meanings(inexact), strict=True)) if inexact else {}
        self._meanings |= {e: near.get(e, [exact] if exact else []) for e, exact in found.items()}
        return [self._meanings[each] for each in phrases]

    def exact_meaning(self, phrase: Phrase, now: datetime) -> Meaning | None:
        """The phrase's meaning by its spelling, its type or a pattern, and never by its sound."""
        check_time()
        if known := self.known_meaning(phrase, now):
            return known
        patterns = self.settings.patterns if not self.is_closed else ()
        if patterns and (value := match_pattern(patterns, phrase.words, self.language)):
            return Meaning(value, PATTERN, {"pattern": 1})
        typed = self._parse_type(phrase.text, now)
        return None if typed is None else self.typed_meaning(typed, phrase.text, now)

    def known_meaning(self, phrase: Phrase, now: datetime) -> Meaning | None:
        """The value that the phrase spells."""
        text = comparable(phrase.text)
        found = [
            (entry, layer._base is not None)
            for layer, index in zip(self._layers, self.indexes, strict=True)
            for entry in _spelled_by(index, text, phrase)
        ]
        if not found:
            return None
        entry, is_given = max(found, key=lambda each: each[0].is_listed)
        is_synonym = comparable(entry.value) != comparable(entry.wording)
        typed = self._parse_type(entry.value, now)
        match: MatchKind = "exact" if typed is None else "type"
        features = likeness.as_written(entry)
        if (symbols := spelling.symbols_of(entry.wording)) and self._is_spelled(phrase):
            features = {**likeness.by_spelling(symbols, entry), "exact": 1}
        return Meaning(
            value=entry.value if typed is None else typed,
            match="synonym" if is_synonym else match,
            features={**features, **self.prior_of(entry)},
            is_given=is_given,
        )

    def prefers(self, now: datetime) -> str | None:
        """Where an incomplete date lies. Birthdays, whose examples are all past, need not say."""
        is_past = self._years and max(self._years) < now.year - 1
        return self.settings.prefer or ("past" if is_past else None)

    def is_listed(self, phrase: Phrase) -> bool:
        return any(phrase.key.letters in index.spellings for index in self.indexes)

    def as_heard(self, text: str) -> Meaning:
        """The meaning of words that stand for themselves, in a slot that is not closed."""
        text = comparable(text)
        is_seen = text in self._seen or strip_punctuation(text) in self._seen
        return _AS_SEEN if is_seen else _AS_HEARD

    def typed_meaning(self, value: Any, text: str, now: datetime) -> Meaning:
        """The meaning of a phrase of the slot's type. Its value is None if it cannot be read."""
        if value is None or (self._years and not self._suits_years(value, text, now)):
            return Meaning(None, "type", {"unread": 1}, doubt="unread")
        if not self._is_in_range(value):
            return Meaning(None, "type", {"typed": 1}, doubt="out_of_range")
        if not self._allows(value, now):
            return Meaning(None, "type", {"unread": 1}, doubt="unlisted")
        return Meaning(value, "type", {"typed": 1})

    def prior_of(self, entry: Entry) -> dict[str, float]:
        """The features that say how likely a value is before anything is heard."""
        return {"frequency": entry.log_share * self.is_closed, "list_size": self._log_size}

    def entry(self, wording: str) -> Entry | None:
        """The entry of a wording that a misheard form stands for. An open slot may have none."""
        known = (index.with_wording(comparable(wording)) for index in self.indexes)
        entry = next(filter(None, known), None)
        if entry is None and self.is_closed:
            raise WlmError(f"heard names {wording!r:.60}, which its closed slot lacks. List it.")
        return entry

    @cached_property
    def _layers(self) -> list["Resolver"]:
        """This resolver and those under it, down to any whole list."""
        return [self, *(self._base._layers if self._base and not self._own.is_whole else ())]

    def _is_spelled(self, phrase: Phrase) -> bool:
        """Then its rivals are weighed by their symbols, and so must it be."""
        return not self.settings.type and spelling.is_spelled(phrase.words, self.language)

    def _index(self, with_seen: bool) -> ValueIndex:
        if self._listed_keys is None:
            self._listed_keys = KeyTable.of_wordings([*self._own.listed], self._normalization)
        if with_seen not in self._indexes:
            self._indexes[with_seen] = ValueIndex(
                self._own, self._normalization, with_seen, self._listed_keys
            )
        return self._indexes[with_seen]

    @cached_property
    def _seen(self) -> frozenset[str]:
        return self._base._seen if self._base else frozenset(map(comparable, self._own.seen))

    @cached_property
    def _log_size(self) -> float:
        return math.log(max(sum(map(len, self.indexes)), 1))

    @cached_property
    def _years(self) -> list[int]:
        """The years of its examples, if nearly all are dates that have one, as birthdays are."""
        is_date = self.settings.type == "date"
        years = [int(found[0]) for each in self._seen if is_date and (found := _YEAR.search(each))]
        return years if len(years) >= max(_LEAST_DATED, 0.9 * len(self._seen)) else []

    def _suits_years(self, value: str, text: str, now: datetime) -> bool:
        """No year is guessed for such a slot, and it has no future if its examples had none."""
        if value > now.isoformat() and self.prefers(now) == "past":
            return False
        if _YEAR.search(text):
            return True
        # Any other date has its year if it is the same when it is said two years earlier.
        earlier = datetime(now.year - 2, 1, 1)
        return types.parse("date", text, earlier, self.language, self.prefers(now)) == value

    def _is_in_range(self, typed: Any) -> bool:
        least, most = self.settings.minimum, self.settings.maximum
        if self.settings.type not in types.AMOUNT_TYPES:
            return True
        amount = typed["amount"] if isinstance(typed, dict) else typed
        steps = (amount - (least or 0)) / step if (step := self.settings.step) else 0
        if not math.isclose(steps, round(steps)):
            return False
        return (least is None or least <= amount) and (most is None or amount <= most)

    def _allows(self, typed: Any, now: datetime) -> bool:
        """Whether the slot takes this parsed value. Only a closed slot with a list refuses any."""
        if not (self.settings.closed and self.has_list):
            return True
        entries = (each for index in self.indexes for each in index)
        return any(self._parse_type(each.value, now) == typed for each in entries)

    def _parse_type(self, text: str, now: datetime) -> Any:
        kind = self.settings.type
        if kind not in types.TYPES:
            return None
        return types.parse(kind, text, now, self.language, self.prefers(now))


def _spelled_by(index: ValueIndex, text: str, phrase: Phrase) -> Iterator[Entry]:
    """The entries with the phrase's letters: first those that have its spaces and marks too."""
    if entry := index.with_letters(phrase.key):
        yield from filter(None, map(index.with_wording, (text, strip_punctuation(text))))
        yield entry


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

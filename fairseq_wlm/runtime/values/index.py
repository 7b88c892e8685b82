"""A gazetteer index, which looks up a slot's values by spelling, by sound or by edit distance."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...text.normalization import Normalization
from ...text.words import comparable
from .catalogue import Catalogue
from .sounds import Key, key_of, spoken_variants
from .spelling import rhymes_of, symbols_of

_SHORTLIST = 200  # A longer catalogue is first narrowed to this many, by their trigrams.


class Entry(NamedTuple):
    """One wording of a value."""

    wording: str
    value: str
    key: Key
    code: str  # `key.code`, computed once.
    is_listed: bool  # By the user, rather than only seen in training.
    log_share: float  # The log of its count in training over that of the commonest wording.


class Match(NamedTuple):
    """An entry, with the numbers of symbols in which its code and a phrase's agree and differ."""

    entry: Entry
    common: float
    differing: float

    @property
    def similarity(self) -> float:
        return 2 * self.common / (2 * self.common + self.differing)


class ValueIndex:
    """One catalogue's wordings and their spoken variants, by each part of their keys."""

    def __init__(
        self, catalogue: Catalogue, normalization: Normalization, with_seen: bool = False
    ) -> None:
        """`with_seen` takes the wordings from training for values too."""
        values = {comparable(wording): value for wording, value in catalogue.listed.items()}
        counts = {comparable(wording): count for wording, count in catalogue.seen.items()}
        most = max(counts.values(), default=0)
        is_english = (normalization.language or "en").startswith("en")
        self.by_wording: dict[str, Entry] = {}
        variants = []
        # A count of 0 marks a value that is borrowed from another role of the slot (a destination
        # from the origins). A slot with a list of its own borrows none.
        seen = (each for each, count in catalogue.seen.items() if count or not catalogue.listed)
        for wording in (*catalogue.listed, *(seen if with_seen else ())):
            if (folded := comparable(wording)) in self.by_wording:
                continue
            share = math.log((counts.get(folded, 0) + 1) / (most + 1))
            key, value = key_of(wording, normalization), values.get(folded, wording)
            entry = Entry(
                wording, value, key, key.code, is_listed=folded in values, log_share=share
            )
            self.by_wording[folded] = entry
            for variant in spoken_variants(wording) if is_english else ():
                key = key_of(variant, normalization)
                variants.append(entry._replace(key=key, code=key.code))
        # Where two have one key, a listed one wins, and then the commoner.
        ranked = sorted(self.by_wording.values(), key=lambda e: (not e.is_listed, -e.log_share))
        self._entries = [each for each in (*ranked, *variants) if each.key.letters]
        self.by_letters = {each.key.letters: each for each in reversed(self._entries)}
        self.by_sounds = {each.key.sounds: each for each in reversed(self._entries)}
        self.by_spelled = {each.key.spelled: each for each in reversed(self._entries)}

    def nearest(self, keys: Sequence[Key], count: int) -> list[list[Match]]:
        """For each key, the `count` entries with the least length-normalized edit distance."""
        if len(self._entries) <= _SHORTLIST:
            return _nearest(keys, self._entries, count)
        return [_nearest([key], self._shortlist(key), count)[0] for key in keys]

    def nearest_spelled(self, spellings: Sequence[str], count: int) -> list[list[Entry]]:
        """The same for spelled symbols, of which one for another that rhymes is half an error."""
        entries, codes = self._spelled_codes
        if not entries:
            return [[] for _ in spellings]
        queries = list(map(_spelled_code, spellings))
        distances = cdist(queries, codes, scorer=Indel.normalized_distance)
        best = np.argpartition(distances, min(count, len(entries)) - 1, axis=1)[:, :count]
        return [[entries[place] for place in sorted(row)] for row in best.tolist()]

    @cached_property
    def by_word(self) -> dict[str, list[Entry]]:
        """The entries of several words, by the symbols of their first and of their last."""
        found = defaultdict(list)
        for entry in self.by_wording.values():
            first, *others = entry.wording.split()
            for word in dict.fromkeys((first, *others[-1:])) if others else ():
                found[symbols_of(word)].append(entry)
        return dict(found)

    @cached_property
    def _spelled_codes(self) -> tuple[list[Entry], list[str]]:
        entries = [each for each in self.by_wording.values() if symbols_of(each.wording)]
        return entries, [_spelled_code(symbols_of(each.wording)) for each in entries]

    def _shortlist(self, key: Key) -> list[Entry]:
        """The entries that share most trigrams with a key, for their lengths."""
        postings, sizes = self._postings
        grams = _trigrams(key)
        lists = [postings[gram] for gram in grams if gram in postings]
        if not lists:
            return []
        counts = np.bincount(np.concatenate(lists))
        places = np.flatnonzero(counts >= min(counts.max(), 2))
        if len(places) > _SHORTLIST:
            shares = counts[places] / (sizes[places] + len(grams))
            places = np.sort(places[np.argpartition(-shares, _SHORTLIST)[:_SHORTLIST]])
        return [self._entries[place] for place in places.tolist()]

    @cached_property
    def _postings(self) -> tuple[dict[str, NDArray[np.intp]], NDArray[np.intp]]:
        """An inverted index from trigrams to entries, and the number of trigrams of each entry."""
        postings, sizes = defaultdict(list), []
        for place, entry in enumerate(self._entries):
            sizes.append(len(grams := _trigrams(entry.key)))
            for gram in grams:
                postings[gram].append(place)
        return {gram: np.array(each) for gram, each in postings.items()}, np.array(sizes)


def _nearest(keys: Sequence[Key], entries: Sequence[Entry], count: int) -> list[list[Match]]:
    if not entries or not keys:
        return [[] for _ in keys]
    queries, codes = [key.code for key in keys], [entry.code for entry in entries]
    differing = cdist(queries, codes, scorer=Indel.distance, dtype=np.int32)
    total = np.add.outer(list(map(len, queries)), list(map(len, codes)))
    best = np.argsort(differing / total, axis=1, kind="stable")[:, :count]
    rows = np.arange(len(keys))[:, None]
    found = (each.tolist() for each in (best, total[rows, best], differing[rows, best]))
    return [
        [Match(entries[at], (both - d) / 2, d) for at, both, d in zip(*row, strict=True)]
        for row in zip(*found, strict=True)
    ]


def _spelled_code(symbols: str) -> str:
    return "".join(
        rhyme + symbol for rhyme, symbol in zip(rhymes_of(symbols), symbols, strict=True)
    )


def _trigrams(key: Key) -> set[str]:
    padded = f" {key.sounds} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}

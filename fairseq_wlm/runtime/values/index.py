"""A gazetteer index, which looks up a slot's values by spelling, by sound or by edit distance."""

import math
from collections.abc import Iterator, KeysView, Sequence
from functools import cached_property
from itertools import filterfalse, islice
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...text.normalization import Normalization
from ...text.words import comparable
from .catalogue import Catalogue
from .key_table import KeyTable
from .postings import Places, Postings, trigram_codes, word_codes
from .sounds import Key, code_of
from .spelling import rhymes_of, symbols_of_folded

_SHORTLIST = 200  # A longer catalogue is first narrowed to this many, by their trigrams.
_MOST_REMEMBERED = 2000  # Entries.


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
    """One catalogue's wordings and their spoken variants, by each part of their keys.

    It holds rows of a `KeyTable`, and makes an `Entry` of one only when that is asked for.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        normalization: Normalization,
        with_seen: bool = False,
        listed_keys: KeyTable | None = None,
    ) -> None:
        """`with_seen` takes the wordings from training for values too."""
        # A count of 0 marks a value that is borrowed from another role of the slot (a destination
        # from the origins). A slot with a list of its own borrows none.
        seen = [e for e, count in catalogue.seen.items() if count or not catalogue.listed]
        self._wordings = [*catalogue.listed, *(seen if with_seen else ())]
        self._keys = listed_keys or KeyTable.of_wordings([*catalogue.listed], normalization)
        if with_seen:
            self._keys = self._keys.followed_by(KeyTable.of_wordings(seen, normalization))
        self._folded = list(map(comparable, self._wordings))
        self._values = dict(zip(self._folded, catalogue.listed.values(), strict=False))
        self._counts = {comparable(wording): count for wording, count in catalogue.seen.items()}
        self._most = max(self._counts.values(), default=0)
        self._by_wording = _first_rows(self._folded, range(len(self._folded)))
        self._own_rows = sorted(self._by_wording.values())
        self._rows = self._ranked(listed=len(catalogue.listed))
        self._by_letters = _first_rows(self._keys.letters, self._rows)
        self._known_codes = [""] * len(self._keys)  # Each is filled in when it is first needed.
        self._entries: dict[int, Entry] = {}

    def __len__(self) -> int:
        """The number of distinct wordings."""
        return len(self._own_rows)

    def __iter__(self) -> Iterator[Entry]:
        return map(self._entry, self._own_rows)

    @property
    def spellings(self) -> KeysView[str]:
        """The letters of every key."""
        return self._by_letters.keys()

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(" ".join(self._folded).split())

    def with_wording(self, folded: str) -> Entry | None:
        return self._entry_at(self._by_wording.get(folded))

    def with_letters(self, key: Key) -> Entry | None:
        return self._entry_at(self._by_letters.get(key.letters))

    def with_sounds(self, key: Key) -> Entry | None:
        return self._entry_at(self._by_sounds.get(key.sounds))

    def with_spelled(self, key: Key) -> Entry | None:
        return self._entry_at(self._by_spelled.get(key.spelled))

    def with_end_word(self, symbols: str, count: int) -> list[Entry]:
        """The first `count` entries of several words, whose first or last has these symbols."""
        if len(self) <= _SHORTLIST and symbols not in self._end_words:
            return []
        [rows] = self._by_end_word.find(word_codes([symbols]))
        found = (row for row in map(int, rows) if symbols in _end_symbols(self._folded[row]))
        return list(map(self._entry, islice(found, count)))

    def nearest(self, keys: Sequence[Key], count: int) -> list[list[Match]]:
        """For each key, the `count` entries with the least length-normalized edit distance."""
        if len(self._rows) <= _SHORTLIST:
            return self._nearest(keys, self._rows, self._all_codes, count)
        shortlists = ((key, self._shortlist(key)) for key in keys)
        return [self._nearest([key], rows, self._codes(rows), count)[0] for key, rows in shortlists]

    def nearest_spelled(self, spellings: Sequence[str], count: int) -> list[list[Entry]]:
        """The same for spelled symbols, of which one for another that rhymes is half an error."""
        rows, codes = self._spelled_codes
        if not rows:
            return [[] for _ in spellings]
        queries = list(map(_spelled_code, spellings))
        distances = cdist(queries, codes, scorer=Indel.normalized_distance)
        best = np.argpartition(distances, min(count, len(rows)) - 1, axis=1)[:, :count]
        return [[self._entry(rows[place]) for place in sorted(each)] for each in best.tolist()]

    def prepare(self) -> None:
        """Build now what a misheard request would otherwise wait for."""
        _ = self._by_sounds, self._by_spelled, self._by_end_word, self._by_trigram, self.words

    def _ranked(self, listed: int) -> list[int]:
        """The rows that have letters. Where two have one key, the first of them here wins.

        A listed one comes first, then the commoner, and the spoken variants last.
        """
        counts, folded = self._counts, self._folded
        in_training = sorted(self._by_wording[e] for e in counts.keys() & self._by_wording.keys())
        counted = {row: -counts[folded[row]] for row in in_training if counts[folded[row]]}
        rows = sorted(counted, key=counted.__getitem__)
        rows += filterfalse(counted.__contains__, self._own_rows)
        if len(self._wordings) > listed:
            rows.sort(key=listed.__le__)
        for row, own in enumerate(self._keys.variant_of, len(self._wordings)):
            rows += [row] if self._by_wording[folded[own]] == own else []
        return list(filter(self._keys.letters.__getitem__, rows))

    def _entry_at(self, row: int | None) -> Entry | None:
        return None if row is None else self._entry(row)

    def _entry(self, row: int) -> Entry:
        if row not in self._entries:
            if len(self._entries) == _MOST_REMEMBERED:
                self._entries.clear()
            self._entries[row] = self._make_entry(row)
        return self._entries[row]

    def _make_entry(self, row: int) -> Entry:
        variant = row - len(self._wordings)
        own = row if variant < 0 else self._keys.variant_of[variant]
        wording, folded, key = self._wordings[own], self._folded[own], self._keys.key(row)
        return Entry(
            wording=wording,
            value=self._values.get(folded, wording),
            key=key,
            code=key.code,
            is_listed=folded in self._values,
            log_share=math.log((self._counts.get(folded, 0) + 1) / (self._most + 1)),
        )

    def _nearest(
        self, keys: Sequence[Key], rows: Sequence[int], codes: Sequence[str], count: int
    ) -> list[list[Match]]:
        """The nearest of some rows, which have these `codes`."""
        if not rows or not keys:
            return [[] for _ in keys]
        queries = [key.code for key in keys]
        differing = cdist(queries, codes, scorer=Indel.distance, dtype=np.int32)
        total = np.add.outer(list(map(len, queries)), list(map(len, codes)))
        best = np.argsort(differing / total, axis=1, kind="stable")[:, :count]
        asked = np.arange(len(keys))[:, None]
        found = (each.tolist() for each in (best, total[asked, best], differing[asked, best]))
        return [
            [
                Match(self._entry(rows[place]), common=(both - apart) / 2, differing=apart)
                for place, both, apart in zip(*of_key, strict=True)
            ]
            for of_key in zip(*found, strict=True)
        ]

    def _shortlist(self, key: Key) -> list[int]:
        """The rows that share most trigrams with a key, for their lengths."""
        postings, sizes = self._by_trigram
        grams = np.unique(trigram_codes([key.sounds])[0])
        if not len(grams) or not len(sharing := np.concatenate(postings.find(grams))):
            return []
        counts = np.bincount(sharing)
        places = np.flatnonzero(counts >= min(counts.max(), 2))
        if len(places) > _SHORTLIST:
            shares = counts[places] / (sizes[places] + len(grams))
            places = np.sort(places[np.argpartition(-shares, _SHORTLIST)[:_SHORTLIST]])
        return [self._rows[place] for place in places.tolist()]

    def _codes(self, rows: Sequence[int]) -> list[str]:
        known, keys = self._known_codes, self._keys
        for row in filterfalse(known.__getitem__, rows):
            known[row] = code_of(keys.sounds[row], keys.letters[row])
        return list(map(known.__getitem__, rows))

    @cached_property
    def _all_codes(self) -> list[str]:
        return self._codes(self._rows)

    @cached_property
    def _by_sounds(self) -> dict[str, int]:
        return _first_rows(self._keys.sounds, self._rows)

    @cached_property
    def _by_spelled(self) -> dict[str, int]:
        return _first_rows(self._keys.spelled, self._rows)

    @cached_property
    def _by_trigram(self) -> tuple[Postings, Places]:
        """From trigrams of sounds to places in `_rows`, and the number of trigrams of each."""
        postings = Postings(*trigram_codes(list(map(self._keys.sounds.__getitem__, self._rows))))
        return postings, np.bincount(postings.places, minlength=len(self._rows))

    @cached_property
    def _by_end_word(self) -> Postings:
        rows = [row for row in self._own_rows if " " in self._folded[row]]
        texts = list(map(self._folded.__getitem__, rows))
        ends = [e.partition(" ")[0] for e in texts] + [e.rpartition(" ")[2] for e in texts]
        return Postings(word_codes(list(map(symbols_of_folded, ends))), np.array(rows * 2, np.intp))

    @cached_property
    def _end_words(self) -> set[str]:
        return {each for folded in self._folded for each in _end_symbols(folded)}

    @cached_property
    def _spelled_codes(self) -> tuple[list[int], list[str]]:
        symbols = {row: symbols_of_folded(self._folded[row]) for row in self._own_rows}
        rows = list(filter(symbols.__getitem__, symbols))
        return rows, [_spelled_code(symbols[row]) for row in rows]


def _first_rows(column: Sequence[str], rows: Sequence[int]) -> dict[str, int]:
    """The first of `rows` for each text that they have in a column."""
    backwards = rows[::-1]
    return dict(zip(map(column.__getitem__, backwards), backwards, strict=True))


def _end_symbols(folded: str) -> list[str]:
    """The symbols of a wording's first word and of its last, if it has several."""
    first, *others = folded.split(" ")
    return [symbols_of_folded(each) for each in (first, others[-1])] if others else []


def _spelled_code(symbols: str) -> str:
    return "".join(
        rhyme + symbol for rhyme, symbol in zip(rhymes_of(symbols), symbols, strict=True)
    )

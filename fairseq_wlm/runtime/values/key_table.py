"""The phonetic keys of a whole list of wordings, which are most of the work of indexing it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

from ...text.normalization import Normalization
from ...text.words import scored_words
from ...version import __version__
from .sounds import Key, has_spoken_variants, key_of, spoken_variants, without_silent, word_keys


@dataclass(frozen=True)
class KeyTable:
    """Keys by column. The first rows are the wordings' own, and the rest their spoken variants'."""

    letters: list[str]
    sounds: list[str]
    spelled: list[str]
    variant_of: list[int]  # For each later row, the row of its wording.

    @classmethod
    def of_wordings(cls, wordings: Sequence[str], normalization: Normalization) -> "KeyTable":
        """The same keys as `key_of` gives. Names share their words, so each is looked at once."""
        split = list(map(scored_words, wordings))
        alone = {word: _key_alone(word, normalization) for word in {*chain.from_iterable(split)}}
        plain = {word: key for word, key in alone.items() if key}
        columns = [_joined(split, {w: key[part] for w, key in plain.items()}) for part in range(3)]
        letters, sounds, spelled = columns[0], *map(without_silent, columns[1:])
        table = cls(letters, sounds, spelled, variant_of=[])
        # A number is read with its neighbours, and an abbreviation has several readings.
        others = alone.keys() - plain.keys()
        for row, words in enumerate(split) if others else ():
            if not others.isdisjoint(words):
                letters[row], sounds[row], spelled[row] = key_of(wordings[row], normalization)
                table._add_variants(row, wordings[row], normalization)
        return table

    def __len__(self) -> int:
        return len(self.letters)

    def key(self, row: int) -> Key:
        return Key(self.letters[row], self.sounds[row], self.spelled[row])

    def followed_by(self, other: "KeyTable") -> "KeyTable":
        """The table of both lists of wordings."""
        own, theirs = (len(each) - len(each.variant_of) for each in (self, other))

        def joined(first: list[str], second: list[str]) -> list[str]:
            return first[:own] + second[:theirs] + first[own:] + second[theirs:]

        return KeyTable(
            letters=joined(self.letters, other.letters),
            sounds=joined(self.sounds, other.sounds),
            spelled=joined(self.spelled, other.spelled),
            variant_of=self.variant_of + [own + row for row in other.variant_of],
        )

    def state(self) -> dict[str, Any]:
        return {"release": __version__, "columns": vars(self)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "KeyTable | None":
        """None if another release wrote it, which may have pronounced a word otherwise."""
        return cls(**state["columns"]) if state["release"] == __version__ else None

    def _add_variants(self, row: int, wording: str, normalization: Normalization) -> None:
        for variant in spoken_variants(wording) if normalization.is_english else ():
            key = key_of(variant, normalization)
            self.letters.append(key.letters)
            self.sounds.append(key.sounds)
            self.spelled.append(key.spelled)
            self.variant_of.append(row)


def _joined(split: Sequence[Sequence[str]], by_word: Mapping[str, str]) -> list[str]:
    return ["".join([by_word.get(word, "") for word in words]) for words in split]


@lru_cache(maxsize=1 << 16)
def _key_alone(word: str, normalization: Normalization) -> Key | None:
    """A word's key, if it has just one, whatever its neighbours are."""
    if normalization.depends_on_context(word):
        return None
    if normalization.is_english and has_spoken_variants(word):
        return None
    return word_keys([word], normalization)[0]

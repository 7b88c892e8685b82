"""Phonetic keys, which compare texts by spelling and sound and ignore spaces, case and digits."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from ...text.normalization import Normalization
from ...text.words import scored_words
from .pronouncing import as_spelled, in_dictionary
from .spoken_forms import spoken_forms

_MOST_VARIANTS = 8
_SILENT = re.compile(r"(?<=.)h|(.)(?=h?\1)")  # An h within a phrase, and the first of a double.
# Sounds that a recogniser confuses share a class, so that one for another is half an error.
_CLASSES = ("aeiouyAIO", "bp", "dt", "gk", "fvT", "mnN", "sSj", "lrw")
_WITH_CLASS = {
    ord(sound): chr(0xE000 + number) + chr(0xE100 + ord(sound))
    for number, sounds in enumerate(_CLASSES)
    for sound in sounds
}
_BETWEEN_PARTS = re.compile(r"[-_/.,:;!?\"()]")
_VOWELS = re.compile(f"[{_CLASSES[0]}]+")
_DROPPED_R = re.compile(f"r(?![{_CLASSES[0]}])")  # Many accents have none before a consonant.


class Key(NamedTuple):
    """A text's normalized spelling and its pronunciation, with one character for each phone."""

    letters: str = ""
    sounds: str = ""
    # The pronunciation by letter-to-sound rules alone. It lets a word that is in the pronouncing
    # dictionary be compared with one that is not.
    spelled: str = ""

    @classmethod
    def of_parts(cls, parts: Sequence["Key"]) -> "Key":
        return _joined(*parts)

    @property
    def code(self) -> str:
        return code_of(self.sounds, self.letters)


def code_of(sounds: str, letters: str) -> str:
    """The string on which edit distance is measured, so that it counts sound and spelling.

    It has two symbols for each phone that has a class (the class, then the phone), and then the
    letters.
    """
    return sounds.translate(_WITH_CLASS) + letters


class Outline(NamedTuple):
    """What is left of a pronunciation when its vowels are not told apart."""

    consonants: str
    syllables: int


@lru_cache(maxsize=1 << 14)
def outline_of(sounds: str) -> Outline:
    sounds = _DROPPED_R.sub("", sounds)
    return Outline(_VOWELS.sub("", sounds), len(_VOWELS.findall(sounds)))


def word_keys(words: Sequence[str], normalization: Normalization) -> list[Key]:
    """The key of each word, to be joined by `Key.of_parts`. Numbers are spelled out."""
    return keys_of_tokens(normalization.apply(words).by_origin(), normalization)


def keys_of_tokens(tokens: Sequence[Sequence[str]], normalization: Normalization) -> list[Key]:
    """The same as `word_keys`, for words that `normalization` has already turned into tokens."""
    is_english = normalization.is_english
    return [_word_key(tuple(each), is_english) for each in tokens]


def key_of(text: str, normalization: Normalization) -> Key:
    return Key.of_parts(word_keys(scored_words(text), normalization))


def spoken_variants(text: str) -> Iterator[str]:
    """Other English ways to say a value, as `saint louis` for `st. louis`."""
    words = text.lower().split()
    forms = [[word, *map(" ".join, spoken_forms(word))] for word in words]
    forms = [[*each, "o clock"] if each[0] == "o'clock" else each for each in forms]
    return map(" ".join, islice(product(*forms), 1, _MOST_VARIANTS))


def has_spoken_variants(word: str) -> bool:
    return bool(spoken_forms(word.lower())) or word.lower() == "o'clock"


def without_silent(pronunciations: Sequence[str]) -> list[str]:
    """Each without the phones that are lost in connected speech."""
    return _SILENT.sub("", "\n".join(pronunciations)).split("\n") if pronunciations else []


@lru_cache(maxsize=1 << 12)
def _joined(*parts: Key) -> Key:
    letters, *sounds = map("".join, zip(Key(), *parts, strict=True))
    return Key(letters, *without_silent(sounds))


@lru_cache(maxsize=1 << 16)
def _word_key(tokens: tuple[str, ...], is_english: bool) -> Key:
    keys = [_token_key(token, is_english) for token in tokens]
    return keys[0] if len(keys) == 1 else Key(*map("".join, zip(Key(), *keys, strict=True)))


def _token_key(token: str, is_english: bool) -> Key:
    if is_english and not token.isascii():
        decomposed = unicodedata.normalize("NFD", token)
        token = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))
    parts = _BETWEEN_PARTS.split(token.replace("'", ""))
    letters = "".join(parts)
    if not is_english:
        return Key(letters, letters, letters)
    spelled = list(map(as_spelled, parts))
    sounds = [in_dictionary(part) or by_rule for part, by_rule in zip(parts, spelled, strict=True)]
    return Key(letters, "".join(sounds), "".join(spelled))

"""Words that spell something out: `b for bravo`, `double oh 7`, `k t three three g you`.

The tables are English, and model-written. Other languages get single letters and digits.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache

from ...text.words import comparable, strip_punctuation
from . import types

_NATO = (
    "alpha,alfa bravo charlie delta echo foxtrot,fox golf hotel india juliet,juliett,juliette kilo "
    "lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey,whisky "
    "x-ray,xray yankee zulu"
)
_LETTERS = {name: name[0] for names in _NATO.split() for name in names.split(",")}
# A letter or digit, as a recogniser writes its name. Each may also be the letters that it has.
_HEARD_AS = {
    "a": "ay eh hey",
    "b": "be bee",
    "c": "see sea cee",
    "d": "dee the",
    "e": "ee",
    "f": "ef eff if",
    "g": "gee",
    "h": "aitch haitch hitch hate age page",
    "i": "eye aye",
    "j": "jay",
    "k": "kay okay ok",
    "l": "el ell",
    "m": "em am",
    "n": "en and in an & +",
    "o": "oh owe",
    "p": "pee pea",
    "q": "queue cue",
    "r": "are our or ar",
    "s": "es ess",
    "t": "tea tee",
    "u": "you",
    "v": "vee",
    "x": "ex",
    "y": "why wine",
    "z": "zed zee said that",
    "1": "won",
    "2": "to too",
    "3": "free tree",
    "4": "for",
    "5": "v",  # As a Roman numeral.
    "8": "ate",
    **{"kt": "katie katy", "ng": "angie", "me": "emmy", "mt": "empty", "nv": "envy", "ne": "any"},
    **{"iv": "ivy", "ez": "easy", "sa": "essay", "le": "ellie", "dk": "decay", "qt": "cutie"},
}
_HOMOPHONES = {word: symbol for symbol, words in _HEARD_AS.items() for word in words.split()}
_ALL_NAMES = _LETTERS | _HOMOPHONES
_REPEATS = {"double": 2, "triple": 3}
_BEFORE_EXAMPLE = ("for", "4", "as", "like")  # As in `t for tommy`.
_SIGNS = {"dash": "-", "hyphen": "-", "dot": ".", "slash": "/", "at": "@", "oh": "0"}
# Symbols whose names sound alike.
_RHYMES = ("bcdegptvz3", "ahjk8", "fsx6", "lmn", "iry59", "quw2", "o4")
_TO_RHYME = str.maketrans(
    {symbol: chr(0xE000 + n) for n, symbols in enumerate(_RHYMES) for symbol in symbols}
)
_SHORT = 2  # A word of so few letters may be letters that a recogniser ran together.


@lru_cache(maxsize=1 << 14)
def symbols_of(text: str) -> str:
    """A text's letters and digits, with zero as `o`, since people say both as `oh`."""
    return symbols_of_folded(comparable(text))


def symbols_of_folded(folded: str) -> str:
    """The same, for text that `comparable` has been applied to."""
    return folded if folded.isalpha() else re.sub(r"[\W_]", "", folded).replace("0", "o")


def rhymes_of(symbols: str) -> str:
    """The symbols, with those whose names sound alike as one."""
    return symbols.translate(_TO_RHYME)


def is_code(text: str) -> bool:
    """Whether a text mixes letters and digits in a word, as a postcode does."""
    return bool(re.search(r"[^\W\d]\d|\d(?!st|nd|rd|th|[ap]m)[^\W\d]", text))


def is_spelled(words: Sequence[str], language: str) -> bool:
    """Whether most of the words stand for a symbol or two, and some plainly for a letter."""
    bare = [_bare(word) for word in words]
    if any(map(is_code, bare)):
        return True
    letters = sum((len(word) == 1 and word.isalpha()) or word in _LETTERS for word in bare)
    letters -= letters == 1 and not {"a", "i"}.isdisjoint(bare)  # Alone, each is a word.
    symbols = sum(may_be_symbol(word, language) for word in words)
    return letters > (len(words) < 3) and 2 * symbols >= len(words) + (letters < 2)


@lru_cache(maxsize=1 << 14)
def may_be_symbol(word: str, language: str) -> bool:
    bare = _bare(word)
    return len(bare) <= _SHORT or bare in _HOMOPHONES or is_surely_symbol(word, language)


@lru_cache(maxsize=1 << 14)
def is_surely_symbol(word: str, language: str) -> bool:
    """Whether the word is no ordinary one, as `is` and `for` are."""
    bare = _bare(word)
    if len(bare) == 1 or word.isupper() or bare in _LETTERS or bare in _REPEATS:
        return True
    return bare in _SIGNS or not _digits(bare, language).isalpha()


def spellings(words: Sequence[str], language: str) -> list[str]:
    """What the words may spell: with a homophone as the symbol that it names, or as its letters."""
    bare = _without_examples([_bare(word) for word in words])
    forms = (_joined(bare, language, names) for names in (_ALL_NAMES, _LETTERS))
    return list(dict.fromkeys(forms))


def by_initials(words: Sequence[str], language: str) -> str:
    """What the words spell in an alphabet of the speaker's own: `indigo venezuela 4 romeo`."""
    bare = _without_examples([_bare(word) for word in words])
    short = [word if may_be_symbol(word, language) else word[0] for word in bare]
    return _joined(short, language, _ALL_NAMES)


def run_together(words: Sequence[str], language: str) -> str:
    """The words without spaces, with digits for number words and signs for their names."""
    return _joined(words, language, names={})


@lru_cache(maxsize=1 << 14)
def _bare(word: str) -> str:
    return comparable(strip_punctuation(word) or word)


def _without_examples(words: Sequence[str]) -> list[str]:
    """The words, with `t for tommy` and `t as in tommy` as one letter."""
    kept: list[str] = []
    for word in words:
        lead = 2 if kept[-2:] == ["as", "in"] else 1
        has_letter = len(kept) > lead and kept[-lead] in _BEFORE_EXAMPLE
        letter = _HOMOPHONES.get(kept[-lead - 1], kept[-lead - 1]) if has_letter else ""
        is_example = len(letter) == 1 and len(word) > _SHORT and word.isalpha()
        # In `romeo for papa`, and in `r 4 papa`, there is a digit.
        if is_example and (word[0] == letter or not may_be_symbol(word, "en")):
            kept[-lead - 1 :] = [word[0]]
        else:
            kept.append(word)
    return kept


def _joined(words: Sequence[str], language: str, names: Mapping[str, str]) -> str:
    parts: list[str] = []
    repeat, follows_tens = 1, False
    for word in words:
        if word.lower() in _REPEATS:
            repeat = _REPEATS[word.lower()]
            continue
        part = names.get(word) or _SIGNS.get(word.lower())
        part = _digits(word, language) if part is None else part
        is_number_word = part.isdigit() and word.isalpha()
        if follows_tens and is_number_word and len(part) == 1 and part != "0":
            parts[-1] = parts[-1][0]  # Twenty one is 21.
        parts.append(part[:1] * repeat + part[1:])
        repeat, follows_tens = 1, is_number_word and bool(re.fullmatch("[2-9]0", part))
    return "".join(parts)


@lru_cache(maxsize=1 << 14)
def _digits(word: str, language: str) -> str:
    """A number word in digits. Any other word stays."""
    is_word = len(word) > 1 and not any(map(str.isdigit, word))
    number = types.parse("number", word, datetime.min, language) if is_word else None
    return str(number) if isinstance(number, int) else word

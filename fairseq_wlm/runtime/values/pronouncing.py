"""English grapheme-to-phoneme conversion: CMUdict, or else letter-to-sound rules.

A phone is written as one character, which is a capital if the phone has no letter of its own.
Metaphone and its kin would not do, since they drop the vowels, which are all that tells Maria from
Mario.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ...text.words import core_span

DICTIONARY_NAME = "cmudict-en-us.dict"
_LEAST_ENGLISH = 0.8  # The dictionary has over half of a German or Spanish text's words, as names.

# The dictionary's ARPAbet phones that are not written as their letter in lower case.
_PHONES = {
    **{"AA": "O", "AE": "a", "AH": "u", "AO": "o", "AW": "o", "AY": "I", "EH": "e", "EY": "A"},
    **{"IH": "i", "IY": "i", "OW": "o", "OY": "oi", "UH": "u", "UW": "u"},
    **{"CH": "S", "DH": "T", "HH": "h", "JH": "j", "NG": "N", "SH": "S", "TH": "T", "Z": "s"},
    "ZH": "j",
}
# The letter-to-sound rules. The first that matches is taken.
_RESPELLINGS = {
    r"^[gkp]n|(?<=[aeiou])gn$": "n",
    r"^wr": "r",
    r"^wh": "w",
    r"mb$": "m",
    r"eigh|a[iy]|a(?=[^aeiouyr]e[sd]?$)": "A",
    r"igh|[iy](?=[^aeiouy]e[sd]?$)": "I",
    r"(?<=[aeiou])gh": "",
    r"ph": "f",
    r"th": "T",
    r"ch(?=[rl])|(?<=s)ch|ck|c(?![eiyh])|q(?!u)": "k",
    r"t?ch|sh|cc(?=i)|[ct]i(?=[ao])": "S",
    r"dg|g(?=e$)": "j",
    r"qu": "kw",
    r"x": "ks",
    r"[cz]": "s",
    r"(?<=..)(?:[eiu]r)(?![aeiouyr])": "er",
    r"ee|ea|ie|ey|y(?![aeiou])": "i",
    r"(?<=[aeiouy][^aeiouy])e(?=[sd]?$)|(?<=[aeiouy][^aeiouy]{2})e$": "",
    r"oo|ew|ue$": "u",
    r"oa|ow|oe$|a[uw]": "o",
}
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _RESPELLINGS))
_SOUNDS = list(_RESPELLINGS.values())


def pronounced(word: str) -> str:
    """The phones of a word, which must be in lower case and have no apostrophe."""
    return in_dictionary(word) or as_spelled(word)


def in_dictionary(word: str) -> str:
    """The same by the dictionary alone, or nothing if that lacks the word."""
    phones = _dictionary().get(word, "").split()
    return "".join([_PHONES.get(phone) or phone.lower() for phone in phones])


def is_english_word(word: str) -> bool:
    return word.lower().replace("'", "") in _dictionary()


def is_english_text(words: Iterable[str]) -> bool:
    """Whether the pronouncing dictionary has most of the alphabetic words."""
    bare = (word[slice(*core_span(word))] for word in words)
    verdicts = [is_english_word(w) for w in bare if w[:1].isalpha() and not re.search(r"\d|-", w)]
    return sum(verdicts) >= _LEAST_ENGLISH * len(verdicts)


def as_spelled(word: str) -> str:
    """The phones of a word by the letter-to-sound rules alone."""
    return _SPELLING.sub(lambda match: _SOUNDS[(match.lastindex or 0) - 1], word)


def dictionary_file() -> Path:
    """The wheel of the runtime has a copy. PocketSphinx has the original, and is not imported."""
    copy = Path(__file__).with_name(DICTIONARY_NAME)
    if copy.exists():
        return copy
    from importlib.metadata import distribution

    original = f"pocketsphinx/model/en-us/{DICTIONARY_NAME}"
    return Path(str(distribution("pocketsphinx").locate_file(original)))


@cache
def _dictionary() -> dict[str, str]:
    lines = dictionary_file().read_text(encoding="utf-8").replace("'", "").splitlines()
    return dict(line.split(" ", 1) for line in lines)

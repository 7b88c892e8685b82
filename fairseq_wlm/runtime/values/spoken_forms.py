"""Other written forms of a correctly recognised word, as `saint` for `st.`. English only."""

import re
from functools import cache, lru_cache

from ...text.number_words import spell_numbers
from ...text.words import Words

_ABBREVIATIONS = {
    "ave": ["avenue"],
    "blvd": ["boulevard"],
    "dr": ["doctor", "drive"],
    "etc": ["et cetera"],
    "ft": ["fort", "feet"],
    "jr": ["junior"],
    "kg": ["kilograms"],
    "km": ["kilometers"],
    "mr": ["mister"],
    "mrs": ["missus"],
    "mt": ["mount"],
    "ok": ["okay"],
    "okay": ["ok"],
    "rd": ["road"],
    "st": ["saint", "street"],
    "vs": ["versus"],
    "&": ["and"],
    "can't": ["can not"],
    "gonna": ["going to"],
    "let's": ["let us"],
    "wanna": ["want to"],
    "won't": ["will not"],
}
_LONGEST_ABBREVIATION = max(map(len, _ABBREVIATIONS))
_CONTRACTIONS = {
    "n't": "not",
    "'d": "would",
    "'ll": "will",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
}
_TAKES_IS = re.compile(r"(he|here|how|it|she|that|there|what|when|where|who)'s")
# No vowel, or dots: it is said letter by letter.
_LETTERS = re.compile(r"[b-df-hj-np-tv-xz]{2,4}|([a-z]\.){2,4}")


@lru_cache(maxsize=1 << 14)
def spoken_forms(word: str, after_number: bool = False) -> tuple[Words, ...]:
    """The alternative forms of a lower-case word. Most words have none."""
    if word.isalpha() and len(word) > _LONGEST_ABBREVIATION:
        return ()
    forms = list(_ABBREVIATIONS.get(word.removesuffix("."), ()))
    if not forms and (_LETTERS.fullmatch(word) or (after_number and word == "am")):
        letters = word.replace(".", "")
        forms += [" ".join(letters), letters]
    for ending, full in _CONTRACTIONS.items():
        if word.endswith(ending) and not forms:
            forms.append(f"{word.removesuffix(ending)} {full}")
    if _TAKES_IS.fullmatch(word):
        forms.append(word.replace("'s", " is"))
    if re.search("[a-z]-[a-z]", word):
        forms += [word.replace("-", " "), word.replace("-", "")]
    if re.search("[0-9]", word):
        forms += _read_aloud(word)
    return tuple(tuple(form.split()) for form in forms if form != word)


@cache
def written_numbers() -> dict[Words, Words]:
    """A table from spelled numbers to digits, for a recogniser that writes `twenty one` as `21`."""
    ordinals = [f"{number}{_ordinal_suffix(number)}" for number in range(1, 32)]
    return {tuple(spell_numbers(each)): (each,) for each in [*map(str, range(100)), *ordinals]}


def _read_aloud(word: str) -> list[str]:
    """Readings of a number: as a quantity, in pairs (like a time or year), or digit by digit."""
    readings = [word]
    if re.fullmatch("[0-9]{3,4}", word) and not word.endswith("00"):
        # The likelier readings come twice, for a caller that draws one at random.
        in_pairs = f"{word[:-2]} {word[-2:]}"
        readings += [word, in_pairs, in_pairs, " ".join(word)]
    elif re.fullmatch("[0-9]{5,}", word):
        readings = [" ".join(word)]
    return [" ".join(spell_numbers(reading)) for reading in readings]


def _ordinal_suffix(number: int) -> str:
    return "th" if 10 < number < 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")

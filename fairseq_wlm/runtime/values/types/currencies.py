"""The English names of currencies and of their cents, from Unicode's CLDR and everyday speech."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from .tokens import SIGN_NAMES, tokenize

# The code for a name that several currencies share, such as `pesos`. ISO 4217 keeps it for "none".
AMBIGUOUS = "XXX"

SIGNS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW", "₽": "RUB"}
SIGNS |= {"₺": "TRY", "₪": "ILS", "₫": "VND", "₱": "PHP", "₴": "UAH", "฿": "THB"}
SIGNS |= {"us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD"}
SIGNS |= {"hk$": "HKD", "s$": "SGD", "mx$": "MXN", "r$": "BRL", "rs": "INR", "rm": "MYR"}

_EVERYDAY = {
    "USD": "dollar,buck,u.s dollar,u s dollar,american dollar",
    "GBP": "pound,quid,pound sterling,pounds sterling,sterling",
    "CNY": "yuan,renminbi,rmb",
    "INR": "rupee",
    "JPY": "yen",
    "ILS": "shekel,israeli shekel",
    "KRW": "korean won",
    "RUB": "ruble,rouble",
    "BRL": "reais",
    "ZAR": "rand",
}
CENTS = {"cent": "USD", "cents": "USD", "¢": "USD", "euro cent": "EUR", "euro cents": "EUR"}
CENTS |= dict.fromkeys(("p", "penny", "pence"), "GBP") | {"pennies": "USD"}
CENTS |= dict.fromkeys(("paisa", "paise"), "INR")
# These name the cents of a currency that was said, and are no sum alone.
OTHER_CENTS: tuple[str, ...] = (
    "c",
    "sen",
    "sens",
    "centime",
    "centimes",
    "centavo",
    "centavos",
    "fils",
)
OTHER_CENTS += ("kopek", "kopeks", "kopiyka", "kopiykas", "groszy", "kobo", "øre", "öre")

# Codes, and last words of CLDR's names, that are more often something else.
_ORDINARY_WORDS = {
    *("all", "amd", "bam", "bob", "cop", "cup", "dop", "gel", "mad", "mop", "pen", "php", "ron"),
    *("rub", "sos", "top", "try", "won", "real", "reals", "mark", "marks", "sol", "soles", "som"),
    *("gold", "dong", "kip", "kips", "dram", "drams", "kina", "tala", "lek", "colón", "leone"),
    *("leones", "lari", "laris", "afghani", "afghanis", "boliviano", "bolivianos", "pula"),
}


class Names(NamedTuple):
    """Tables from a name to its currency's ISO 4217 code."""

    before: dict[str, str]  # What may come before the number: signs and codes.
    after: dict[str, str]


@cache
def names(language: str) -> Names:
    """The names, for a speaker of this language. In `es_MX`, `pesos` are Mexico's."""
    from babel.core import get_global
    from babel.numbers import get_currency_name

    in_use = {
        territory: [code for code, _, end, is_tender in entries if is_tender and not end]
        for territory, entries in get_global("territory_currencies").items()
    }
    codes = sorted({code for each in in_use.values() for code in each})
    own = in_use.get(language.replace("-", "_").rpartition("_")[2], [])
    full: dict[str, str] = {}
    by_last_word: dict[str, set[str]] = defaultdict(set)
    for code in codes:
        for count in (1, 2):
            words = get_currency_name(code, count, "en").split()
            tokens = [token.text for token in tokenize(words, "en")]
            full[" ".join(tokens)] = code
            by_last_word[tokens[-1]].add(code)
    short = {
        word: next(iter(shared if len(shared) == 1 else shared.intersection(own)), AMBIGUOUS)
        for word, shared in by_last_word.items()
    }
    everyday = {
        name + plural: code
        for code, listed in _EVERYDAY.items()
        for name in listed.split(",")
        for plural in ("", "s")
    }
    lowered = {code.lower(): code for code in codes}
    # The commonest signs are words by now, if they came after their number.
    trailing = {sign: code for sign, code in SIGNS.items() if sign not in SIGN_NAMES}
    before, after = lowered | SIGNS, lowered | short | full | everyday | trailing
    return Names(
        before={name: code for name, code in before.items() if name not in _ORDINARY_WORDS},
        after={name: code for name, code in after.items() if name not in _ORDINARY_WORDS},
    )

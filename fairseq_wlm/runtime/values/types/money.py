"""The grammar of sums of money. It reads text with numbers in digits."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from ....text.numbers.wording import WORDINGS
from . import amounts
from .figures import as_builtin, is_english, number_language, vocabulary

_SIGNS = {"$": "USD", "us$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "r$": "BRL"}
_ENGLISH = {
    "USD": "buck,bucks,us dollar,us dollars,u.s dollars,u s dollars,american dollars",
    "GBP": "quid,pounds sterling,british pounds",
    "CAD": "canadian dollar,canadian dollars",
    "AUD": "australian dollar,australian dollars",
    "NZD": "new zealand dollar,new zealand dollars",
    "CHF": "swiss franc,swiss francs",
    "MXN": "mexican peso,mexican pesos",
    "CNY": "yuan,renminbi",
    "JPY": "japanese yen",
    "INR": "indian rupees",
}
_ENGLISH_CENTS = {"¢": "USD", "p": "GBP", "pennies": "USD"}
_SHORT_SCALES = {"m": "million", "b": "billion", "bn": "billion"}


class _Names(NamedTuple):
    """A language's names of currencies and their cents, and the patterns that use them."""

    units: dict[str, str]  # To the currency's code.
    cents: dict[str, str]
    with_unit: re.Pattern[str]
    only_cents: re.Pattern[str]


@cache
def _names(code: str) -> _Names:
    language = number_language(code)
    wording = language.wording if language else WORDINGS["en"]
    units = _SIGNS | {each.lower(): each for each in (*_SIGNS.values(), *_ENGLISH)}
    signs = "|".join(map(re.escape, units))
    cents: dict[str, str] = {}
    # Currencies share a word for their cent. Alone, it is the euro's outside English.
    preferred = "$" if is_english(code) else "€"
    for sign in sorted(wording.currencies, key=lambda sign: sign == preferred):  # The last wins.
        units |= dict.fromkeys(wording.currencies[sign].unit, _SIGNS[sign])
        cents |= dict.fromkeys(wording.currencies[sign].cent, _SIGNS[sign])
    if is_english(code):
        units |= {name: iso for iso, names in _ENGLISH.items() for name in names.split(",")}
        cents |= _ENGLISH_CENTS
    unit, cent = ("|".join(map(re.escape, each)) for each in (units, cents))
    with_unit = (
        rf"(?:(?P<sign>{signs}) )?(?P<whole>.+?)(?: (?:{wording.of} )?(?P<unit>{unit}))??"
        rf"(?: (?:(?:{'|'.join(wording.joiners)}) )?(?P<cents>\d\d?)(?P<cent> (?:{cent}))?)??"
    )
    return _Names(
        units=units,
        cents=cents,
        with_unit=re.compile(with_unit),
        only_cents=re.compile(rf"(.+) ({cent})"),
    )


def words(code: str) -> frozenset[str]:
    """The vocabulary of this grammar in one language."""
    names, language = _names(code), number_language(code)
    named = {word for name in (*names.units, *names.cents) for word in name.split()}
    return (
        amounts.WORDS | named | vocabulary(_SHORT_SCALES, language.wording.of if language else "")
    )


def money(figures: str, code: str, is_spoken: bool) -> dict[str, int | float | str | None] | None:
    sign, figures = amounts.split_sign(figures, code)
    found = _in_cents(figures, code) or _in_units(figures, code, is_spoken)
    return found and {"amount": as_builtin(sign * found[0]), "currency": found[1]}


def _in_cents(figures: str, code: str) -> tuple[Decimal, str] | None:
    names = _names(code)
    found = names.only_cents.fullmatch(figures)
    cents = found and _count(found[1], code)
    return None if found is None or cents is None else (cents / 100, names.cents[found[2]])


def _in_units(figures: str, code: str, is_spoken: bool) -> tuple[Decimal, str | None] | None:
    names = _names(code)
    found = names.with_unit.fullmatch(figures)
    if found is None:
        return None
    sign, unit = names.units.get(found["sign"]), names.units.get(found["unit"])
    if sign and unit and sign != unit and not (found["sign"] == "$" and unit.endswith("D")):
        return None
    currency, said = unit or sign, found["whole"]
    if currency:
        said = " ".join(_SHORT_SCALES.get(word, word) for word in said.split())
    whole = _count(said, code) if currency else amounts.amount(said, code)
    if whole is None and unit and is_spoken:
        whole = amounts.from_digit_groups(said)  # `one fifty dollars`
    if whole is None or not found["cents"]:
        return None if whole is None else (whole, currency)
    # Without the word for them, cents have two digits: `twelve fifty`, and not `twelve five`.
    if whole % 1 or not (found["cent"] or len(found["cents"]) == 2):
        return None
    if not currency and not found["cent"] and figures != f"{said} {found['cents']}":
        return None  # `ten and twenty`
    cent = names.cents[found["cent"].strip()] if found["cent"] else None
    return whole + Decimal(found["cents"]) / 100, currency or cent


def _count(figures: str, code: str) -> Decimal | None:
    """The number before a unit, where an article means one: `a dollar`."""
    language = number_language(code)
    is_one = language is not None and figures in language.wording.articles
    return Decimal(1) if is_one else amounts.amount(figures, code)

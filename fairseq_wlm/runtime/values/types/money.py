"""The grammar of sums of money."""

import re
from decimal import Decimal
from functools import cache

from . import amounts, currencies
from .numerals import NUMERAL, as_builtin, is_numeral, value_of

Money = dict[str, int | float | str | None]

_CENT = "|".join((*currencies.CENTS, *currencies.OTHER_CENTS))
_ONLY_CENTS = re.compile(rf"(?P<count>.+?) (?P<cent>{'|'.join(currencies.CENTS)})")
# Without the word for them, cents have two digits: `twelve fifty`, and not `twelve five`.
_WITH_CENTS = re.compile(
    rf"(?P<whole>.+?) (?:(?:and )?(?P<named>\d\d?|#|a) (?P<cent>{_CENT})|(?:and )?(?P<bare>\d\d))"
)
_AND_A_HALF = " and a half"
_MOST_WITH_BARE_CENTS = 1000  # After a larger sum, a number is as likely to be something else.
_MOST_WORDS_IN_NAME = 6


@cache
def words(language: str) -> frozenset[str]:
    """The vocabulary of this grammar."""
    names = currencies.names(language)
    named = (*names.before, *names.after, *currencies.CENTS, *currencies.OTHER_CENTS)
    return (
        amounts.WORDS
        | {"and", "minus", "grand"}
        | {word for name in named for word in name.split()}
    )


def money(figures: str, language: str) -> Money | None:
    """The amount and its currency's code, which is None if no currency was said."""
    figures = figures.replace(" grand", "")  # The numeral has its thousand already.
    said = re.sub(r"^minus |(?<!\S)-(?=\d)", "", figures, count=1)
    found = _in_units(said, language) or _in_cents(said) or _in_both(said, language)
    if found is None:
        return None
    amount, currency = found
    # `2.000 euros` is 2 in English, but whoever writes it so means 2,000.
    if currency == currencies.AMBIGUOUS or re.search(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}\b", said):
        raise ValueError(figures)
    return {"amount": as_builtin(amount if said == figures else -amount), "currency": currency}


def _in_units(figures: str, language: str) -> tuple[Decimal, str | None] | None:
    """`$ 20`, `20 canadian dollars`, `a buck`, or a numeral alone."""
    names = currencies.names(language)
    tokens = figures.split()
    sign = names.before.get(tokens[0]) if len(tokens) > 1 else None
    rest = tokens[bool(sign) :]
    if len(rest) == 1:
        return (value_of(rest[0]), sign) if re.fullmatch(NUMERAL, rest[0]) else None
    for cut in range(max(len(rest) - _MOST_WORDS_IN_NAME, 1), len(rest)):
        count, name = " ".join(rest[:cut]), " ".join(rest[cut:])
        unit = names.after.get(name)
        if unit is None or (sign and not is_numeral(count)):
            continue
        if name in currencies.SIGNS and not is_numeral(count):  # `a $` begins `a $25 payment`.
            return None
        if (amount := amounts.count(count)) is None:
            continue
        if sign and sign != unit and not (tokens[0] == "$" and unit.endswith(("D", "MXN"))):
            raise ValueError(figures)  # `£20 dollars`
        return amount, unit
    return None


def _in_cents(figures: str) -> tuple[Decimal, str] | None:
    found = _ONLY_CENTS.fullmatch(figures)
    cents = found and amounts.count(found["count"])
    return None if not found or cents is None else (cents / 100, currencies.CENTS[found["cent"]])


def _in_both(figures: str, language: str) -> tuple[Decimal, str | None] | None:
    """`3 dollars and 50 cents`, `3 pounds 20`, `a dollar and a half`, or `12 50`."""
    found = _WITH_CENTS.fullmatch(figures.replace(_AND_A_HALF, " 50"))
    if found is None or found["whole"].rpartition(" ")[2] in currencies.SIGNS:
        return None  # In `2 $ 50`, the sign is the second number's.
    whole = _in_units(found["whole"], language)
    if whole is None or whole[0] % 1:
        return None
    amount, currency = whole
    if found["bare"] and amount >= _MOST_WITH_BARE_CENTS:
        return None
    if currency is None and figures != f"{found['whole']} {found['bare']}":
        return None  # `10 and 20`; or `2 50 cents`, where the 2 may be a count.
    cents = amounts.count(found["named"] or found["bare"])
    assert cents is not None
    if currency is None and amount < 10 and cents not in (95, 99):
        raise ValueError(figures)  # `one fifty` is as often 150.
    return amount + cents / 100, currency

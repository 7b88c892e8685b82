"""Numerals, and the folding of a number's parts into one: its scales, fractions and sign."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from ....text.numbers.language import MOST_DIGITS
from .tokens import SIGN, Gap, Token, merged

UNKNOWN = "#"  # A number that cannot be read, such as `a few hundred` or `1,2`.
ORDINAL = "th"  # The ending of every ordinal, as in `21th`.
NUMERAL = r"(?:\d+(?:\.\d+)?|#)"

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "grand": 10**3}
SCALES |= {"lakh": 10**5, "lac": 10**5, "lkh": 10**5, "crore": 10**7, "krore": 10**7}
SCALES |= {"cr": 10**7, "koti": 10**7}
SCALES |= {"million": 10**6, "mil": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_PLURAL_SCALES = {f"{name}s": size for name, size in SCALES.items() if len(name) > 2}
_SCALES_OF_MONEY = {"m": 10**6, "b": 10**9}  # Only in a sum, as in `$5m`.
NEED_A_COUNT = ("k", "grand", "lac", "lkh", "cr", "koti", "mil", "bn")

_FRACTION_SIGNS = {"½": (1, 2), "¼": (1, 4), "¾": (3, 4), "⅓": (1, 3), "⅔": (2, 3)}
DENOMINATORS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4, "thirds": 3, "fourths": 4}
DENOMINATORS |= {"fifths": 5, "sixths": 6, "eighths": 8, "tenths": 10, "hundredths": 100}
_VAGUE = ("few", "several", "couple", "some", "many")
_ROUNDING = ("something", "odd")  # As in `twenty something`.
_CURRENCIES = ("dollars", "bucks", "euros", "pounds", "usd", "eur", "gbp")
_AFTER_A_SUM = (*_CURRENCIES, "as", "is", "was", "this", "thanks", "plus")
_AFTER_GRAND = ("", "to", "for", "and")  # And not `a grand piano`.
_MINUS = ("minus", "negative")

_IS_NUMERAL = re.compile(rf"-?{NUMERAL}").fullmatch
_IS_NUMERIC = re.compile(r"-?[\d#][\d.:/-]*(?:th)?").fullmatch
_IS_SIGN = re.compile(SIGN).fullmatch
_MAY_BEGIN = {*SCALES, *_PLURAL_SCALES, *_FRACTION_SIGNS, *_VAGUE, *_MINUS}
_MAY_BEGIN |= {"half", "quarter", "point"}
_MAY_FOLLOW = {*_MAY_BEGIN, *DENOMINATORS, *_SCALES_OF_MONEY, *_ROUNDING, "and", "of", "a"}
_NOT_A_NUMBER = Decimal("NaN")  # It stays so through any arithmetic.


def is_numeral(text: str) -> bool:
    """Whether a figure is a cardinal number."""
    return bool(_IS_NUMERAL(text))


def is_numeric(text: str) -> bool:
    """Whether a figure is a number of any form: `5`, `5th`, `7:30` or `3/4`."""
    return bool(_IS_NUMERIC(text))


def value_of(numeral: str) -> Decimal:
    """The value of a numeral. An unknown one raises ValueError."""
    if UNKNOWN in numeral:
        raise ValueError(numeral)
    return Decimal(numeral)


def as_builtin(number: Decimal) -> int | float:
    """The number as an int if it is whole, or else as a float."""
    return int(number) if number == int(number) else float(number)


def vocabulary(*sources: str | Iterable[str]) -> frozenset[str]:
    """The words in some patterns and tables, with and without a final s."""
    text = " ".join(each if isinstance(each, str) else " ".join(each) for each in sources)
    words = re.findall(r"[a-z'$]+|[^\x00-\x7f]", re.sub(r"\\[a-z]|\?P<\w+>", " ", text))
    return frozenset(form for word in words for form in (word, word.removesuffix("s")))


class _Read(NamedTuple):
    value: Decimal
    end: int  # One past its last token.


def fold_numerals(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with each number as one: `2 and a half thousand` becomes `2500`."""
    result: list[Token] = []
    place = 0
    while place < len(tokens):
        token = tokens[place]
        found = None
        if _may_begin(token.text, tokens[place + 1].text if place + 1 < len(tokens) else ""):
            before = result[-1].text if result and not token.gap else ""
            found = _Folder(tokens, place, before).number()
        if not found or (found.end == place + 1 and is_numeric(token.text)):
            result.append(token)
            place += 1
            continue
        parts = tokens[place : found.end]
        is_spoken = any(each.is_spoken or each.text.isalpha() for each in parts)
        result.append(merged(parts, _numeral(found.value), is_spoken))
        if any(each.text == "grand" for each in parts):  # It is a unit as well as a scale.
            result.append(parts[-1]._replace(text="grand", gap=Gap.NONE))
        place = found.end
    return result


def _may_begin(text: str, following: str) -> bool:
    """Whether there may be something to fold: a quick filter, which `2 rooms` fails."""
    if text in ("a", "an") or text[0] in "-#0123456789":
        return following in _MAY_FOLLOW or following[:1] in tuple("#0123456789")
    return text in _MAY_BEGIN


def _numeral(value: Decimal) -> str:
    if value.is_nan() or abs(value) >= 10**MOST_DIGITS:
        return UNKNOWN
    return f"{round(value, 10).normalize():f}"


class _Folder:
    """A recursive-descent parser of the one number that begins at a place."""

    def __init__(self, tokens: Sequence[Token], start: int, before: str) -> None:
        self._tokens, self._start = tokens, start
        self._is_money = bool(_IS_SIGN(before))
        self._follows_number = is_numeric(before)

    def _text(self, place: int) -> str:
        """The token's text, or "" if punctuation or the end comes first."""
        if place >= len(self._tokens):
            return ""
        token = self._tokens[place]
        is_cut_off = token.gap is Gap.STOP or (
            token.gap and self._tokens[place - 1].text not in ("thousand", "million", "billion")
        )
        return "" if is_cut_off and place > self._start else token.text

    def number(self) -> _Read | None:
        """A sum of terms, each under the scale of the last: `2 million 500 thousand`."""
        is_negative = self._text(self._start) in _MINUS and not self._follows_number
        found = self._term(self._start + is_negative)
        if found is None:
            return None
        total, scale = found
        while scale > SCALES["dozen"]:
            found = self._term(total.end + (self._text(total.end) == "and"))
            if found is None or not self._fits_under(found[0], scale):
                break
            if total.value % scale or self._counts_something_else(found[0].end):
                break  # `1.5 million 40`, or `$2 million 3 times`.
            total, scale = _Read(total.value + found[0].value, found[0].end), found[1]
        if self._text(total.end) in _ROUNDING and not total.value.is_nan():
            return _Read(_NOT_A_NUMBER, self._scaled(_Read(total.value, total.end + 1))[0].end)
        return _Read(-total.value, total.end) if is_negative else total

    @staticmethod
    def _fits_under(term: _Read, scale: int) -> bool:
        return term.value.is_nan() or 0 < term.value < scale

    def _term(self, place: int) -> tuple[_Read, int] | None:
        """A count with any scale words after it, and the last of those scales."""
        count = self._count_before_scale(place) or self._count(place)
        if count is None:
            return None
        term, scale = self._scaled(count)
        if scale > 1 and not term.value.is_nan():
            # `a dozen and a half`, where `hundred and a half` would be 100.5.
            fraction = self._text(term.end) == "and" and self._fraction(term.end + 1)
            if fraction and scale != 100:
                term = _Read(term.value + fraction.value * scale, fraction.end)
        return term, scale

    def _scaled(self, count: _Read) -> tuple[_Read, int]:
        value, end, scale = count.value, count.end, 1
        while (size := self._scale(end)) and size > scale:
            if self._text(end) == "k" and not (self._is_money or value.is_nan() or value < size):
                value = _NOT_A_NUMBER  # `2700K` may be a colour temperature.
            value, end, scale = value * size, end + 1, size
            rest = self._count(end + (self._text(end) == "and")) if size == 100 else None
            if rest and self._fits_under(rest, size) and (self._scale(rest.end) or 0) > size:
                value, end = value + rest.value, rest.end  # `2 hundred 50 thousand`
        return _Read(value, end), scale

    def _scale(self, place: int) -> int | None:
        text = self._text(place)
        is_money = self._is_money or self._text(place + 1) in _CURRENCIES
        of_money = _SCALES_OF_MONEY.get(text) if is_money else None
        return SCALES.get(text) or _PLURAL_SCALES.get(text) or of_money

    def _count(self, place: int) -> _Read | None:
        """A numeral, with any further digits or fraction. Or a fraction that is plainly one."""
        text = self._text(place)
        fraction = self._fraction(place)
        if fraction and (text in _FRACTION_SIGNS or self._text(place + 1).endswith("s")):
            return fraction  # `¾` and `two thirds`, where `a quarter` may begin a time.
        if fraction and text == "a" and self._text(place + 1).endswith(ORDINAL):
            return fraction if self._text(fraction.end) == "of" else None  # `a third of a cup`
        if text == "point" and self._text(place + 1).isdigit() and not self._follows_number:
            return _Read(Decimal(f"0.{self._text(place + 1)}"), place + 2)
        if not is_numeral(text):
            return None
        count = self._digit_groups(place)
        after, following = self._text(count.end), self._text(count.end + 1)
        if after == UNKNOWN or (text == UNKNOWN and after.startswith("0.")):  # `for point five`
            return _Read(_NOT_A_NUMBER, count.end + 1)
        if text.isdigit() and after == "point" and following.isdigit():
            return _Read(count.value + Decimal(f"0.{following}"), count.end + 2)
        if text.isdigit() and after.startswith("0.") and self._is_spoken(count.end):
            return _Read(count.value + Decimal(after), count.end + 1)  # `2 point five`
        is_written = after in _FRACTION_SIGNS or "/" in after
        if "." not in text and (after == "and" or is_written):
            fraction = self._fraction(count.end + (after == "and"))
            has_article = after == "and" and following in ("a", "an", "1")
            is_time = fraction and self._text(fraction.end) in ("past", "to")
            if fraction and (has_article or (fraction.value < 1 and not is_time)):
                return _Read(count.value + fraction.value * self._last_scale(place), fraction.end)
        return count

    def _last_scale(self, place: int) -> int:
        """What a fraction after a spoken number is of: a million, in `a million and a half`."""
        text = self._text(place)
        zeros = len(text) - len(text.rstrip("0")) if self._is_spoken(place) else 0
        return 1000 ** (zeros // 3)

    def _counts_something_else(self, end: int) -> bool:
        """Whether a number after a currency's sign has a plural of its own: `$5 100 times`."""
        noun = self._text(end)
        return self._is_money and noun.endswith("s") and noun not in _AFTER_A_SUM

    def _is_spoken(self, place: int) -> bool:
        return self._tokens[place].is_spoken

    def _digit_groups(self, place: int) -> _Read:
        """A numeral with spaces between its thousands, where they cannot be two numbers."""
        digits, end = self._text(place), place + 1
        if digits == UNKNOWN:
            return _Read(_NOT_A_NUMBER, end)
        if self._is_spoken(place) or not re.fullmatch(r"[1-9]\d{0,2}", digits):
            return _Read(Decimal(digits), end)
        groups = []
        while re.fullmatch(r"\d{3}(\.\d\d?)?", self._text(end)) and not self._is_spoken(end):
            groups.append(self._text(end))
            end += 1
            if "." in groups[-1]:
                break
        is_sum = self._is_money and not self._counts_something_else(end)
        if groups and (is_sum or groups[0].startswith("0")):
            return _Read(Decimal(digits + "".join(groups)), end)
        return _Read(Decimal(digits), place + 1)

    def _fraction(self, place: int) -> _Read | None:
        """`a half`, `3 quarters`, `a 3th`, `1/2` or `½`."""
        text, following = self._text(place), self._text(place + 1)
        if text in _FRACTION_SIGNS:
            numerator, denominator = _FRACTION_SIGNS[text]
            return _Read(Decimal(numerator) / denominator, place + 1)
        if (found := re.fullmatch(r"(\d\d?)/([1-9]\d?)", text)) is not None:
            return _Read(Decimal(found[1]) / Decimal(found[2]), place + 1)
        if text in ("half", "quarter"):
            return _Read(Decimal(1) / DENOMINATORS[text], place + 1)
        is_one = text in ("a", "an", "1")
        if is_one and re.fullmatch("(?:[3-68]|10)th", following):
            return _Read(Decimal(1) / int(following.removesuffix(ORDINAL)), place + 2)
        # `two quarter pounders` has no fraction, but `one and three quarter hours` has.
        agrees = is_one != following.endswith("s") or place > self._start
        if (is_one or text.isdigit()) and following in DENOMINATORS and agrees:
            return _Read(Decimal(1 if is_one else text) / DENOMINATORS[following], place + 2)
        return None

    def _count_before_scale(self, place: int) -> _Read | None:
        """Words that are a count only before a scale: `a`, `half a`, `a few`, or none at all."""
        if fraction := self._fraction(place):
            end = fraction.end + (self._text(fraction.end) == "of")
            end += self._text(end) in ("a", "an")
            if self._scale(end):
                return _Read(fraction.value, end)
            scale = self._text(end)  # `a million` may be a numeral already.
            if re.fullmatch("10{2,}", scale) and self._is_spoken(end):
                return _Read(fraction.value * int(scale), end + 1)
            return None
        text = self._text(place)
        if text in _PLURAL_SCALES:
            return _Read(_NOT_A_NUMBER, place + 1 + (self._text(place + 1) == "of"))
        if text in SCALES and text not in NEED_A_COUNT:
            return _Read(Decimal(1), place)
        end = place + (text in ("a", "an"))
        is_vague = self._text(end) in _VAGUE
        end += is_vague + (is_vague and self._text(end + 1) == "of")
        is_adjective = self._text(end) == "grand" and self._text(end + 1) not in _AFTER_GRAND
        if end > place and self._scale(end) and (is_vague or not is_adjective):
            return _Read(_NOT_A_NUMBER if is_vague else Decimal(1), end)
        return None

"""Spell what is written in digits: quantities, money, percentages, times and ordinals.

Digits that are none of these, such as `24/7` or `1.2.3`, are spelled part by part in English, and
stay as they are in other languages.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import accumulate

from ..words import Words
from .language import MOST_DIGITS, Language
from .tracing import Traced

DIGIT = re.compile(r"\d")
_ENDS = r"(?![^\W\d_])"  # No letter follows.
_HALF_OF_DAY = re.compile(rf" ?[ap](?:\. ?| )?m{_ENDS}")
_TIME = re.compile(r"([01]?[0-9]|2[0-4])([:h.]?)([0-5][0-9])")


def spell_digits(words: Sequence[str], language: Language) -> Iterator[Traced]:
    """The words with their digits spelled. They must be case-folded, with punctuation intact."""
    text = DIGIT.sub(lambda digit: str(int(digit[0])), " ".join(words))
    starts = [0, *accumulate(len(word) + 1 for word in words)]

    def origin(offset: int) -> int:
        return bisect_right(starts, offset) - 1

    def unchanged(start: int, end: int) -> Iterator[Traced]:
        for piece in re.compile(r"\S+").finditer(text, start, end):
            place = origin(piece.start())
            # `5-year-old` has three words, as `five-year-old` has.
            parts = [piece[0]] if len(piece[0]) == len(words[place]) else piece[0].split("-")
            yield from (Traced(part, place) for part in parts)

    done = 0
    for found in _pattern(language).finditer(text):
        start, spelled = found.start(), _spell(found, language)
        if spelled is None and language.code == "en":
            start = found.start("digits")
            spelled = tuple(_in_parts(found["digits"], language)), (), found.end("digits")
        if spelled is None or start < done:
            continue
        number, unit, end = spelled
        own, last = origin(found.start("digits")), origin(end - 1)
        covered = tuple(range(origin(start), last + 1))
        yield from unchanged(done, start)
        yield from (Traced(word, own, covered) for word in number)
        yield from (Traced(word, last) for word in unit)
        done = end
    yield from unchanged(done, len(text))


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    signs = _any_of(language.wording.currencies)
    digits = r"[0-9]+(?:[.,:/'][0-9]+)*"
    if language.code == "fr":
        digits = rf"[0-9]{{1,2}} ?h ?[0-5][0-9](?![0-9])|{digits}"
    if language.decimal_sign == "," or language.group_sign.isspace():
        digits = rf"[1-9][0-9]{{0,2}}(?: [0-9]{{3}})+(?:[.,][0-9]+)?(?![.,:/]?[0-9])|{digits}"
    if language.decimal_sign == ".":
        digits = rf"(?<![\w.])\.[0-9]+(?![.,:/]?[0-9])|{digits}"
    scales = _any_of([*language.scales, *language.wording.scales])
    return re.compile(
        rf"(?P<minus>(?<![^\s(\[\"])[-\u2212])?(?:(?P<before>{signs}|(?<![0-9])%) ?)?"
        rf"(?P<inner_minus>(?<=[$€£])-)?(?P<digits>{digits})"
        rf"(?:(?P<scale> ?(?:{scales})){_ENDS})?"
        rf"(?: ?(?P<after>%|(?:{signs})(?!\.?[0-9])))?"
    )


def _spell(found: re.Match[str], language: Language) -> tuple[Words, Words, int] | None:
    """The number's words, those of a unit that follows it, and where the text of both ends."""
    digits, end = found["digits"], found.end("digits")
    sign = found["before"] or found["after"]
    is_negative = bool(found["minus"] or found["inner_minus"])
    if not sign and not is_negative:
        special = _time(found, language) or _with_suffix(found, language)
        if special:
            return special[0], (), special[1]
    parts = _whole_and_decimals(digits, language)
    if parts is None or (parts[1] and not language.point) or (is_negative and not language.minus):
        return None
    whole, decimals = parts
    minus = language.minus if is_negative else ()
    if len(whole) > MOST_DIGITS or (not sign and not decimals and whole[0] == "0"):
        fraction = (*language.point, *language.digits(decimals)) if decimals else ()
        return None if sign else ((*minus, *language.digits(whole), *fraction), (), end)
    if not sign:
        return (*minus, *language.decimal(int(whole), decimals)), (), end
    if sign == "%":
        before, after = language.percent
        number = *before, *minus, *language.decimal(int(whole), decimals)
        return None if found["scale"] else (number, after, found.end())
    if scale := (found["scale"] or "").strip():
        size = {**language.wording.scales, **language.scales}[scale]
        amount = Decimal(f"{whole}.{decimals}") * size
        if amount >= 10**MOST_DIGITS or amount % 1:
            return None
        whole, decimals = str(int(amount)), ""
    money = language.money(int(whole), decimals, language.wording.currencies[sign])
    is_unit_last = found.end() > end and not decimals
    split = len(money) - 1 if is_unit_last else len(money)
    return (*minus, *money[:split]), money[split:], found.end()


def _in_parts(digits: str, language: Language) -> Iterator[str]:
    for part in re.findall(r"[0-9]+|\.", digits):
        if part == ".":
            yield from language.point
        elif part[0] == "0" or len(part) > MOST_DIGITS:
            yield from language.digits(part)
        else:
            yield from language.cardinal(int(part))


def _whole_and_decimals(digits: str, language: Language) -> tuple[str, str] | None:
    # Recognisers write 3.14 in any language, and a group of thousands has three digits.
    if re.fullmatch(r"[0-9]+\.[0-9]{1,2}", digits):
        digits = digits.replace(".", language.decimal_sign)
    whole, point, decimals = digits.partition(language.decimal_sign)
    group = f"[ {re.escape(language.group_sign.replace(chr(0x2019), chr(0x27)))}]"
    # The second is India's grouping: 1,00,000.
    grouped = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    if not re.fullmatch(f"[0-9]*|{grouped}", whole) or (point and not decimals.isdigit()):
        return None
    return re.sub("[^0-9]", "", whole) or "0", decimals


def _time(found: re.Match[str], language: Language) -> tuple[Words, int] | None:
    text, end, wording = found.string, found.end("digits"), language.wording
    digits, marks = found["digits"], (*(wording.hour or ()), "h")
    named = re.compile(f" ?(?:{_any_of(marks)}){_ENDS}").match(text, end) if wording.hour else None
    if named and language.code == "fr" and named[0].strip() == "h" and len(digits) < 3:
        digits += "h00"
    time = _TIME.fullmatch(digits.replace(" ", "") if "h" in digits else digits)
    if time is None:
        return None
    hour, minutes = int(time[1]), int(time[3])
    is_marked = _HALF_OF_DAY.match(text, end) if language.code == "en" else time[2] and named
    if time[2] not in (":", "h") and not is_marked:
        return None
    if language.code == "en":
        return (*language.spell(hour), *(language.pair(minutes) if minutes else ["o'clock"])), end
    past = language.spell(minutes) if minutes else ()
    if wording.hour:
        return (*language.count(hour), wording.hour[hour > 1], *past), named.end() if named else end
    return (*language.spell(hour), *(wording.joiners[:1] if past else ()), *past), end


def _with_suffix(found: re.Match[str], language: Language) -> tuple[Words, int] | None:
    """An ordinal, an English decade or a Chinese year."""
    text, end, wording = found.string, found.end("digits"), language.wording
    whole, decimals = _whole_and_decimals(found["digits"], language) or ("", "")
    if not whole or decimals or len(whole) > MOST_DIGITS:
        return None
    if language.code == "zh" and len(whole) == 4 and text[end:].lstrip().startswith("年"):
        return language.digits(whole), end
    decade = re.compile(f"'?s{_ENDS}").match(text, end) if language.code == "en" else None
    if decade and re.fullmatch("(?:[12][0-9])?[0-9]0", whole) and int(whole):
        *first, last = language.cardinal(int(whole))
        return (*first, re.sub("y$", "ie", last) + "s"), decade.end()
    suffix = re.compile(f"(?:{_any_of(wording.ordinals)}){_ENDS}").match(text, end)
    if suffix is None:
        return None
    if suffix[0] == ".":  # It may as well end a sentence.
        before, after = text[: found.start()].split()[-1:], re.findall(r"\w+", text[end:])[:1]
        if not {*before} & {*wording.before_ordinal} and not {*after} & language.months:
            return None
    return language.spell(int(whole), wording.ordinals[suffix[0]]), suffix.end()

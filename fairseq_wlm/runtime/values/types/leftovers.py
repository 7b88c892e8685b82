"""The check that a phrase is whole: no number, unit or modifier beside it is left unread.

A grammar cannot know every wording, and a recogniser garbles some. What a grammar then matches is
a piece, with another value: `hundred dollars` in `a couple hundred dollars`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from . import currencies
from .analysis import Analysis
from .days import MONTH_NAMES, WEEKDAYS, YEAR
from .numerals import SCALES, UNKNOWN, is_numeral, is_numeric
from .sentence import Sentence
from .tokens import Gap

# The patterns see the neighbouring figures, with each plain phrase as its type, such as `<date>`.
_N = r"-?[\d#][\d.:/]*"
_NTH = r"(?:\d+th|second)"
_FRACTION = rf"half|quarter|(?:an? |1 )?{_NTH}|0\.\d+|\d+/\d+|{_N} %"
_MULTIPLIER = rf"(?:{_FRACTION}) of(?: an?| the)?|half(?: an?)?|double|triple|twice|couple(?: of)?"
_SCALE = "|".join(f"{name}s?" for name in SCALES if name != "grand")
_AND_MORE = r"(?:and )?(?:an? )?(?:half|quarter)|and (?:a bit|change|some)"
_DAYS = "<date>|<period>"
_EDGE = "start|beginning|middle|end|half|rest|part|day|days|week|weeks|weekend|month|eve"
_ZONES = "ist|jst|kst|aest|aedt|acst|awst|nzst|nzdt|hst|akst|ast|eet|wet|msk|sgt|hkt|cat|eat|wat"
_SPELLED_ZONES = r"[a-z] [sd] t|u t c|g m t|c e t|(?:utc|gmt)\S+"
_COUNTRIES = "canadian|australian|aussie|singapore|new zealand|hong kong|mexican|jamaican"
_HARMLESS_BEFORE_TIME = (
    "local|my|our|your|the|this|that|a|on|in|and|every|each|any|next|last|same|what|that's|is|"
    "pacific|mountain|central|eastern|standard|daylight|"  # These are read, wherever they stand.
    "start|end|arrival|lunch|dinner|bed|tea"
)
_PLACE_TIME = rf"(?!(?:{_HARMLESS_BEFORE_TIME}) )[a-z']+(?: [a-z]+)?(?<!the) time(?: zone)?"
# Words before a day's name that make it another day, which we cannot date.
_EPITHETS = (
    "orthodox|coptic|greek|russian|chinese|islamic|jewish|persian|parsi|canadian|mexican|indian|"
    "easter|super bowl|super|bank holiday|business|lazarus|clean|covenant|passion|spy|remembrance|"
    "advent"
)
_LEFT = {
    "number": rf"{_MULTIPLIER}|{_SCALE}|-|{_N} or",
    "ordinal": rf"{_SCALE}",
    "money": rf"{_MULTIPLIER}|{_SCALE}|{_N} (?:times|x|plus|minus)|{_N} <unit>(?: and)?",
    "duration": rf"{_MULTIPLIER}|{_N} (?:times|x|plus|minus)|{_N} <unit>(?: and)?",
    "date": rf"(?:every|each)(?: other| {_NTH})?|last|next|previous|following|{_EPITHETS}"
    rf"|(?:closest|nearest)(?: {_DAYS})?(?: to)?(?: the)?|{_NTH}(?: last)?"
    rf"|next to|(?:day but|except|other than|not)(?: for| on)?"
    rf"|(?:{_EDGE}|{_DAYS}) (?:after|before|following|prior to|of)(?: the)?"
    r"|(?:working|business) days? (?:after|before|from)|<date> (?:closest|nearest) to",
    "time": rf"half|quarter|(?:half|quarter|{_N}) past|<duration> (?:past|after|before)"
    r"|(?<!for )<duration> from"
    r"|(?:half|quarter) (?:to|till|after|before|of)",
    "period": rf"early|mid|late|every|each|fiscal|financial|tax|school|last|next|{_NTH}"
    rf"|(?:{_EDGE}|{_DAYS}|{_NTH}|<duration>) (?:after|before|of)(?: the)?"
    r"|(?:the )?(?:week|weekend|month)",
}
_RIGHT = {
    "number": rf"(?:or|-) {_N}|{_AND_MORE}|{_SCALE}|point|[mb]"
    r"|(?:degrees |° )?below (?:0|freezing)",
    "ordinal": "(?:to |from )?(?:the )?last|from the (?:end|bottom)",
    "money": rf"{_AND_MORE}|{_SCALE}|point|%|(?:plus|minus|times|x) {_N}|(?:and )?{_N} <unit>"
    rf"|{_COUNTRIES}",
    "duration": rf"{_AND_MORE}|(?:plus|minus) {_N}|(?:and )?{_N} <unit>",
    "date": rf"or (?:the )?{_NTH}|or next"
    rf"|after next|before last|week|fortnight|(?:of|in) (?:<period>|{_N}$|<month>)"
    r"|(?:of )?(?:the )?(?:week|<period>) (?:after|before)(?: that)?$"
    rf"|(?:after|before|following|closest to|nearest to) (?:the )?(?:{_DAYS})",
    "time": rf"(?:(?:on )?(?:the )?<date> )?(?:{_ZONES}|{_SPELLED_ZONES}|(?:in )?{_PLACE_TIME}$)"
    r"|(?:on )?<date> (?:pacific|mountain|central|eastern)|(?:and )?(?:a )?half|o'clock|[ap]m"
    rf"|or (?:at )?{_N}",
    "period": rf"after next|before last|(?:of|after|before) (?:the )?(?:{_DAYS}|{YEAR})"
    r"|week",
}
# A single day is no whole period where a length is said with it.
_LEFT["day"] = rf"{_LEFT['date']}|<duration> (?:starting|beginning|from)(?: on| from)?(?: the)?"
_RIGHT["day"] = rf"{_RIGHT['date']}|for <duration>"
# A phrase's first word, with a neighbour before it that then belongs to it.
_FIRST_WORD_AFTER = {("weekend", "<date>"), ("starting", "<duration>"), ("beginning", "<duration>")}
_LEFT_PATTERNS = {kind: re.compile(rf"(?<!\S)(?:{each})$") for kind, each in _LEFT.items()}
_RIGHT_PATTERNS = {kind: re.compile(rf"(?:{each})(?!\S)") for kind, each in _RIGHT.items()}

_UNIT_NAMES = ("dollars", "euros", "pounds", "cents", "hours", "minutes", "seconds")
_LEAST_LIKENESS = 75  # Of a misheard unit or month to its name, in percent.
_MOST_NEIGHBOURS = 6
_CORRECTING = re.compile(
    r"(?:(?:no|oh|sorry|wait|actually|i mean|i meant|(?:or )?rather|make (?:that|it)) )+"
    r"(?:(?:at|on|the) )*"
)
_WIDEST_RANGE = 10  # As a ratio. In `$20 to 555`, the second number is something else.
_CHANGING_AMOUNT = frozenset(("change", "raise", "increase", "bump", "update", "extend"))
_DECIMAL_POINTS = ("point", "dot", "comma", "decimal")


class _Neighbour(NamedTuple):
    label: str
    start: int
    end: int


def extent(analysis: Analysis, kind: str, start: int, end: int) -> tuple[int, int]:
    """Where the figures from `start` to `end` begin and end, with whatever belongs to them."""
    left = [*_neighbours(analysis, start, -1)]
    right = [*_neighbours(analysis, end, 1)]
    first, last = _linked_numbers(analysis, kind, start, end)
    phrase = analysis.phrase_at.get(start)
    is_day = kind == "period" and phrase and phrase.end == end and "date" in phrase.kinds
    form = "day" if is_day else kind
    if found := _LEFT_PATTERNS[form].search(" ".join(each.label for each in reversed(left))):
        first = min(first, left[found[0].count(" ")].start)
    if found := _right_match(form, [each.label for each in right]):
        last = max(last, right[found[0].count(" ")].end)
    sentence = analysis.sentence
    if left and (sentence.texts[start], left[0].label) in _FIRST_WORD_AFTER:
        first = min(first, left[0].start)
    last = max(last, end + _completing(sentence, form, start, end))
    return _rivals(analysis, kind, first, min(last, len(sentence)))


def _completing(sentence: Sentence, form: str, start: int, end: int) -> int:
    """How many figures after a phrase belong to it, where its own words decide that."""
    after = sentence.after(end)
    if sentence.said(start, end) in WEEKDAYS and after == "of":  # `friday of exam week`
        return 2
    if form in ("date", "day") and after == "weekend":  # `memorial day weekend`
        return 1
    is_signed = after == "plus"
    is_offset = is_numeric(sentence.after(end, is_signed)) and not sentence.is_count(end)
    return 1 + is_signed if is_offset and sentence.texts[end - 1] in ("utc", "gmt") else 0


def _rivals(analysis: Analysis, kind: str, start: int, end: int) -> tuple[int, int]:
    """The edges, moved out to any value that takes this one back or may be the rest of it."""
    sentence = analysis.sentence
    cue = _CORRECTING.match(sentence.said(end, end + _MOST_NEIGHBOURS) + " ")
    other = analysis.phrase_at.get(end + cue[0].count(" ")) if cue else None
    if (
        other
        and (kind in other.kinds or other.is_bare)
        and analysis.main_kind(other) in (kind, None)
    ):
        is_count = kind != "number" and other.is_bare and not sentence.ends_freely(other.end)
        return start, end if is_count else other.end  # `fifty dollars i mean sixty`
    if kind == "money":  # `$2,000 uh $500`
        for edge, place in ((start, start - 1), (end, end)):
            other = analysis.phrase_at.get(place)
            if other and analysis.main_kind(other) == kind and not sentence.gap(edge):
                start, end = min(start, other.start), max(end, other.end)
    return start, end


def _right_match(kind: str, labels: list[str]) -> re.Match[str] | None:
    # A pattern that ends in `$` may end after any of the neighbours.
    tries = (" ".join(labels[:count]) for count in range(len(labels), 0, -1))
    return next(filter(None, map(_RIGHT_PATTERNS[kind].match, tries)), None)


def _neighbours(analysis: Analysis, edge: int, direction: int) -> Iterator[_Neighbour]:
    """The nearest figures and phrases on one side of an edge, up to any punctuation."""
    sentence = analysis.sentence
    for _ in range(_MOST_NEIGHBOURS):
        if sentence.gap(edge):
            return
        place = edge if direction > 0 else edge - 1
        phrase = analysis.phrase_at.get(place)
        kind = phrase and analysis.main_kind(phrase)
        if phrase and kind and edge in (phrase.start, phrase.end):
            neighbour = _Neighbour(f"<{kind}>", phrase.start, phrase.end)
        else:
            neighbour = _Neighbour(_label(sentence, place), place, place + 1)
        yield neighbour
        edge = neighbour.end if direction > 0 else neighbour.start


def _label(sentence: Sentence, place: int) -> str:
    """A figure's own text, unless it is a misheard unit or month: `5 dollers`, `of jamuary`."""
    text, before = sentence.texts[place], sentence.before(place)
    for label, names, fits in (
        ("<unit>", _UNIT_NAMES, is_numeral(before)),
        ("<month>", MONTH_NAMES, before == "of"),
    ):
        if fits and process.extractOne(
            text, names, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        ):
            return label
    return text


def _linked_numbers(analysis: Analysis, kind: str, start: int, end: int) -> tuple[int, int]:
    """The phrase's edges, moved out to any loose number that may be a part of its own."""
    sentence = analysis.sentence
    first, last = start, end
    has_unit = kind in ("money", "duration") and end > start + 1
    for place in range(max(start - 3, 0), start):
        if _is_loose(analysis, place) and _continues(sentence, place, start, end, has_unit):
            first = place
            break
    for place in range(end, min(end + 3, len(sentence))):
        if _is_loose(analysis, place) and _is_continued(sentence, kind, start, end, place):
            last = place + 1
    if kind == "money" and not has_unit:  # `twenty fife dollars`
        names = currencies.names(sentence.language).after
        if sentence.after(end, 1) in names and not sentence.ends_freely(end):
            last = end + 2
    return first, last


def _is_loose(analysis: Analysis, place: int) -> bool:
    """Whether a figure is a cardinal number that no plain phrase accounts for."""
    text, phrase = analysis.sentence.texts[place], analysis.phrase_at.get(place)
    is_cardinal = is_numeric(text) and not text.endswith("th")
    return is_cardinal and not (phrase and analysis.main_kind(phrase))


def _continues(sentence: Sentence, loose: int, start: int, end: int, has_unit: bool) -> bool:
    """Whether the phrase from `start` may go on from a loose number before it."""
    between = sentence.said(loose + 1, start)
    has_sign = sentence.texts[start] in currencies.SIGNS
    if has_unit and between in ("to", "or", "-", "and") and not sentence.gap(loose + 1):
        own = sentence.texts[start + has_sign]
        if between == "and":  # `five and fifty cents`, `between 10 and $20`
            return (
                sentence.before(loose) == "between" or sentence.texts[end - 1] in currencies.CENTS
            )
        is_change = sentence.before(loose) == "from" and sentence.has_any(_CHANGING_AMOUNT)
        if _is_less(sentence.texts[loose], own) and not is_change:  # `two to three hundred dollars`
            return True
    return is_numeric(sentence.texts[start]) and _are_parts(sentence, loose, start, end)


def _is_continued(sentence: Sentence, kind: str, start: int, end: int, loose: int) -> bool:
    """Whether a loose number after the phrase may be the rest of it."""
    between, last = sentence.said(end, loose), sentence.texts[end - 1]
    has_unit = kind in ("money", "duration") and end > start + 1
    if kind != "number" and sentence.is_count(loose):
        return False
    if has_unit and not any(map(sentence.gap, range(end, loose + 1))):
        if between in ("", "and", *_DECIMAL_POINTS):  # `twelve dollars five`
            return True
        own = next(filter(is_numeral, sentence.texts[start:end]), UNKNOWN)
        other = sentence.texts[loose]
        if between in ("to", "or", "-") and _is_less(own, other):  # `$20 to 30`
            is_near = UNKNOWN in (own, other) or float(other) <= _WIDEST_RANGE * float(own)
            return is_near and sentence.ends_freely(loose + 1) and sentence.texts[start] != own
    if between and sentence.is_count(loose):
        return False
    is_minute = re.fullmatch(r"[0-5]\d", sentence.texts[loose])
    if kind == "time" and is_minute and loose == end == start + 1 and last.isdigit():
        return True  # `at 7, 30 pm`
    takes_number = last in MONTH_NAMES or re.fullmatch(YEAR, sentence.texts[loose])
    if kind in ("date", "period") and takes_number and loose == end:
        return not sentence.gap(loose)
    return is_numeric(last) and _are_parts(sentence, end - 1, loose, loose + 1)


def _are_parts(sentence: Sentence, left: int, right: int, end: int) -> bool:
    """Whether two numbers may be parts of one. The phrase of the right one goes up to `end`."""
    first, second = sentence.figures[left], sentence.figures[right]
    gap = max(map(sentence.gap, range(left + 1, right + 1)))
    between = sentence.texts[left + 1 : right]
    # `two thousand` may go on with any smaller number, and `twenty` with a digit.
    place_value = "1" + "0" * (len(first.text) - len(first.text.rstrip("0")))
    has_room = first.is_spoken and _is_less(second.text.removesuffix("th"), place_value)
    if gap is Gap.STOP:  # A recogniser may end a sentence at any pause.
        return not between and has_room and len(place_value) > 2 and second.is_spoken
    if between in (["to"], ["for"]) and second.text in ("100", "1000"):  # `5,000 to 100 dollars`
        is_change = sentence.before(left) == "from"
        return not is_change and len(place_value) > len(second.text)
    if between:
        if between[0] in _DECIMAL_POINTS or between == ["-"]:
            return len(between) == 1
        is_one_word = len([word for word in between if word != "and"]) <= 1
        return is_one_word and has_room and len(place_value) > 2 and second.is_spoken
    if gap is Gap.PAUSE or second.text.endswith("th"):
        return has_room
    if len(first.text) >= 4 and len(place_value) <= 2 and not first.is_spoken and end > right + 1:
        return False  # `card ending 4432 50 dollars`
    # A recogniser that writes `two 50 dollar vouchers` has told the two apart.
    is_count = first.is_spoken and not second.is_spoken and _is_less(first.text, "20")
    return not (is_count and not sentence.ends_freely(end))


def _is_less(first: str, second: str) -> bool:
    """Whether one numeral is under another. An unknown one may be."""
    if not (is_numeral(first) and is_numeral(second)):
        return False
    return UNKNOWN in (first, second) or float(first) < float(second)

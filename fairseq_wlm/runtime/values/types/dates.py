"""The grammar of dates. A week or a month is no date, but a period."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from ....text.numbers.language import language_code
from . import amounts, durations, named_days, periods
from .days import (
    DAY_PART,
    MONTH,
    MONTHS,
    STEP,
    STEPS,
    WEEKDAY,
    WEEKDAY_NAMES,
    WEEKDAYS,
    YEAR,
    Anchor,
    Days,
    each_day,
    month_of,
    nearest,
    shifted,
    week_of,
)
from .numerals import vocabulary
from .periods import IN_YEAR, year_said

_DAYS_FROM_TODAY = dict.fromkeys(("today", "tonight", "now", "right now"), 0)
_DAYS_FROM_TODAY |= {"earlier today": 0, "later today": 0}
_DAYS_FROM_TODAY |= {f"this {part}": 0 for part in ("morning", "afternoon", "evening")}
_DAYS_FROM_TODAY |= {"day after next": 2, "day before last": -2}
_DAYS_FROM_TODAY |= {"tomorrow": 1, "yesterday": -1, "last night": -1, "night before last": -2}

_WEEKDAY = f"(?P<weekday>{WEEKDAY})"
_DAY = r"(?:the )?(?P<day>\d\d?|#)(?:th)?"
_MONTH = f"(?P<month>{MONTH})"
_PERIOD = "(?:the (?!month|week|year))?(?P<period>.+)"
_SHORT_YEAR = r"3[2-9]|[4-9]\d"  # A smaller number may be a day or an hour.
_NTH = r"(?P<nth>[1-5]th|last)"
_IGNORED_ENDINGS = re.compile(
    rf"(?:'s|(?<=day)s|(?<=morrow)s|(?: in the| at)?(?: early| late)? (?:{DAY_PART}))$"
)

_Reader = Callable[[re.Match[str], Anchor], date | None]


def day(figures: str, anchor: Anchor) -> date | None:
    """The date that `figures` says. One outside the calendar may raise OverflowError."""
    figures = amounts.with_second_as_ordinal(figures).removeprefix("the ")
    if counts := durations.shift(figures):
        return shifted(anchor.today, counts)
    for said in dict.fromkeys((figures, _IGNORED_ENDINGS.sub("", figures))):
        if said in _DAYS_FROM_TODAY:
            return anchor.today + timedelta(_DAYS_FROM_TODAY[said])
        for pattern, read in _FORMS:
            if (found := pattern.fullmatch(said)) and (result := read(found, anchor)):
                return result
    return None


def run_of_days(figures: str, anchor: Anchor) -> Days | None:
    """The run of days that `figures` says: a period, or `the week of` a date."""
    found = re.fullmatch("(?P<unit>week|weekend) of (?P<base>.+)", figures)
    within = found and day(found["base"], anchor)
    if found and within:
        return periods.calendar_unit(found["unit"], within, step=0)
    return periods.period(figures, anchor)


def _weekday(found: re.Match[str], anchor: Anchor) -> date:
    """`friday`, `next friday` or `friday after next`. Said on a Friday, each is weeks away."""
    weekday, step = WEEKDAYS[found["weekday"]], found["step"] or found["further"]
    looks_back = "last" in step or STEPS.get(step, 1) < 0 if step else anchor.looks_back
    if step == "this":
        looks_back = anchor.looks_back
        if weekday == anchor.today.weekday():
            return anchor.today
    origin = anchor.today if step and looks_back else anchor.origin
    return _next_weekday(origin, weekday, looks_back, times=2 if found["further"] else 1)


def _next_weekday(origin: date, weekday: int, looks_back: bool, times: int = 1) -> date:
    direction = -1 if looks_back else 1
    days = (direction * (weekday - origin.weekday())) % 7 or 7
    return origin + timedelta(direction * (days + 7 * (times - 1)))


def _counted_weekday(found: re.Match[str], anchor: Anchor) -> date:
    """`3 fridays from now` or `2 mondays ago`."""
    weekday, times = WEEKDAYS[found["weekday"]], int(found["count"])
    return _next_weekday(anchor.today, weekday, looks_back=bool(found["back"]), times=times)


def _weekday_beside(found: re.Match[str], anchor: Anchor) -> date | None:
    """`the first monday after christmas`."""
    origin = day(found["base"], anchor)
    times = int(found["nth"][0]) if found["nth"] else 1
    looks_back = found["side"] == "before"
    return origin and _next_weekday(origin, WEEKDAYS[found["weekday"]], looks_back, times)


def _weekday_in_week(found: re.Match[str], anchor: Anchor) -> date | None:
    """`monday of next week`, `sunday this weekend`, or `friday in 2 weeks`."""
    if found["period"] == "the week":  # `friday the week after`
        return None
    weekday = WEEKDAYS[found["weekday"]]
    counts = durations.shift(found["period"])
    if counts and [*counts] == [durations.WEEK] and (other := shifted(anchor.today, counts)):
        return week_of(other).first + timedelta(weekday)
    days = periods.period(found["period"], anchor)
    if days is None or (days.last - days.first).days >= 7:
        return None
    for each in each_day(days):
        if each.weekday() == weekday:
            return each
    raise ValueError(found[0])


def _day_and_month(found: re.Match[str], anchor: Anchor) -> date:
    return _dated(found["day"], MONTHS[found["month"]], year_said(found, anchor.today), anchor)


def _dated(number: str, month: int | None, year: int | None, anchor: Anchor) -> date:
    """The day with that number, in the nearest month and year where those were not said."""
    if month and year:
        return date(year, month, int(number))
    origin = anchor.origin

    def occurrence(step: int) -> date | None:
        days = month_of(date(origin.year + step, month, 1)) if month else month_of(origin, step)
        return days.first.replace(day=int(number)) if 1 <= int(number) <= days.last.day else None

    return nearest(occurrence, lambda each: _is_beyond(each, anchor), anchor.looks_back)


def _is_beyond(found: date, anchor: Anchor) -> bool:
    return found <= anchor.origin if anchor.looks_back else found >= anchor.origin


def _day_alone(found: re.Match[str], anchor: Anchor) -> date:
    return _dated(found["day"], month=None, year=None, anchor=anchor)


def _day_in_month(found: re.Match[str], anchor: Anchor) -> date | None:
    """`the 5th of next month` or `april on the 5th`."""
    if found["period"] in MONTHS:
        return _dated(found["day"], MONTHS[found["period"]], year=None, anchor=anchor)
    if found["period"] == "the month":
        return _day_alone(found, anchor)
    days = periods.period(found["period"], anchor)
    return days.first.replace(day=int(found["day"])) if days and periods.is_month(days) else None


def _counted_in_period(found: re.Match[str], anchor: Anchor) -> date | None:
    """`the first monday in may`, `the second last day of the year` or `the end of the month`."""
    said = found.groupdict()
    weekday = WEEKDAYS.get(said.get("weekday") or "")
    nth = said.get("nth") or ("last" if said["edge"] == "end" else "1th")
    place = -int(said.get("back") or 1) if nth == "last" else int(nth[0]) - 1

    def occurrence(years: int) -> date | None:
        origin = month_of(anchor.origin, 12 * years).first if years else anchor.origin
        days = periods.period(found["period"], anchor._replace(origin=origin))
        if days is None:
            return None
        matching = [each for each in each_day(days) if weekday in (None, each.weekday())]
        if not -len(matching) <= place < len(matching):
            raise ValueError(found[0])
        return matching[place]

    result = occurrence(0)
    if result and found["period"] in MONTHS:  # In this year's March, it may be over already.
        return nearest(occurrence, lambda each: _is_beyond(each, anchor), anchor.looks_back)
    return result


def _holiday(found: re.Match[str], anchor: Anchor) -> date:
    name, language = found["holiday"], language_code(anchor.language)
    if year := year_said(found, anchor.today):
        return named_days.date_of(name, year, language)
    if step := STEPS.get(found["step"], 0):
        anchor = anchor._replace(origin=anchor.today + timedelta(step), looks_back=step < 0)
    return nearest(
        occurrence=lambda years: named_days.date_of(name, anchor.origin.year + years, language),
        fits=lambda each: _is_beyond(each, anchor),
        looks_back=anchor.looks_back,
    )


def _offset_from_day(found: re.Match[str], anchor: Anchor) -> date | None:
    """`3 days before easter`, `a week on friday`, `the day after tomorrow` or `tomorrow week`."""
    length = found["length"]
    counts = durations.parts(f"a {length}" if length in durations.UNITS else length)
    if not counts or re.search(r"\bnight", length):  # `3 nights from friday` is a stay.
        return None
    side = found.groupdict().get("side")
    if side in (None, "on") and not set(counts) <= {durations.WEEK, 2 * durations.WEEK}:
        return None
    if length in durations.UNITS and length != "day" and side:  # `the week after` is a period.
        return None
    start = day(found["base"], anchor)
    is_back = side in ("before", "ago")
    return start and shifted(start, durations.negated(counts) if is_back else counts)


def _named_twice(found: re.Match[str], anchor: Anchor) -> date | None:
    """`friday the 6th` or `tomorrow march 5th`. If the two disagree, one of them is wrong."""
    name, numbered = found["name"], found["numbered"]
    if not re.search(rf"\dth|\d[-/.]|(?:{MONTH}) ", f"{numbered} ") or not re.search(
        r"\d", numbered
    ):
        return None
    weekday = WEEKDAYS.get(name.rpartition(" ")[2])
    for looks_back in (anchor.looks_back, not anchor.looks_back):
        result = day(numbered, anchor._replace(looks_back=looks_back))
        if result is None:
            return None
        # `monday march 2nd`, said on March 4th, is the one just past.
        if looks_back != anchor.looks_back and abs(result - anchor.today) > timedelta(weeks=2):
            break
        if result.weekday() == weekday or (weekday is None and result == day(name, anchor)):
            return result
    raise ValueError(found[0])


def _year_first(found: re.Match[str], anchor: Anchor) -> date:
    return date(int(found["year"]), int(found["month"]), int(found["day"]))


def _year_last(found: re.Match[str], anchor: Anchor) -> date | None:
    if not found["year"] and found["mark"] != "/":  # `3.5` is no date.
        return None
    month, number = _month_and_day(int(found["first"]), int(found["second"]), anchor.language)
    if not 1 <= month <= 12:
        raise ValueError(found[0])
    year = _in_century(found["year"], anchor) if found["year"] else None
    return _dated(str(number), month, year, anchor)


def _in_digits(found: re.Match[str], anchor: Anchor) -> date | None:
    """`09 07 1977`, `2501 1986` or `25011986`, as birthdays are said."""
    digits, year = found["digits"].split(), int(found["year"].replace(" ", ""))
    if len(digits) == 1:
        cuts = (1, 2) if len(digits[0]) == 3 else (len(digits[0]) // 2,)
        pairs = [(digits[0][:cut], digits[0][cut:]) for cut in cuts]
    else:
        pairs = [(digits[0], digits[1])]
    days = set()
    for first, second in pairs:
        with suppress(ValueError):
            days.add(date(year, *_month_and_day(int(first), int(second), anchor.language)))
    if len(days) > 1:
        raise ValueError(found[0])  # `111 1990`
    return days.pop() if days else None


def _month_as_ordinal(found: re.Match[str], anchor: Anchor) -> date:
    """`the 15th of the 5th 1938`."""
    return _dated(found["day"], int(found["month"]), year_said(found, anchor.today), anchor)


def _short_year(found: re.Match[str], anchor: Anchor) -> date:
    """`the 5th of may 68`."""
    month = MONTHS.get(found["month"]) or int(found["month"])
    return _dated(found["day"], month, _in_century(found["year"], anchor), anchor)


def _in_century(digits: str, anchor: Anchor) -> int:
    """A year of two digits is within 80 years before now and 20 after, as in CLDR."""
    latest = anchor.today.year + (0 if anchor.looks_back else 20)
    return latest - (latest - int(digits)) % 100 if len(digits) == 2 else int(digits)


def _month_and_day(first: int, second: int, language: str) -> tuple[int, int]:
    is_day_first = first > 12 or (second <= 12 and _is_day_first(language))
    return (second, first) if is_day_first else (first, second)


@cache
def _is_day_first(code: str) -> bool:
    from babel.dates import get_date_format

    pattern = get_date_format("short", language_code(code)).pattern
    return pattern.find("d") < pattern.find("M")


_DAY_NAME = rf"(?P<name>(?:(?:{STEP}) )?(?:{WEEKDAY})|today|tonight|tomorrow|yesterday)"
_PATTERNS: list[tuple[str, _Reader]] = [
    (rf"(?:(?P<step>{STEP}) )?{_WEEKDAY}(?: (?P<further>after next|before last))?", _weekday),
    (rf"{_MONTH} {_DAY}{IN_YEAR}", _day_and_month),
    (rf"{_DAY}(?: day)?(?: of| in)? {_MONTH}{IN_YEAR}", _day_and_month),
    (r"(?P<day>\d\d?)th", _day_alone),
    (rf"(?P<digits>\d\d? \d\d?|\d{{3,4}}(?= )|\d{{4}}) ?(?P<year>{YEAR})", _in_digits),
    (
        rf"{_DAY} of (?:the )?(?P<month>0?[1-9]|1[0-2])(?:th|(?= (?:19|20))){IN_YEAR}",
        _month_as_ordinal,
    ),
    (rf"{_DAY}(?: of)? {_MONTH} (?P<year>{_SHORT_YEAR})", _short_year),
    (rf"{_MONTH} (?P<day>\d\d?)th (?P<year>{_SHORT_YEAR})", _short_year),
    (rf"{_DAY} of the (?P<month>[1-9]|1[0-2])th (?P<year>{_SHORT_YEAR})", _short_year),
    (r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)", _year_first),
    (
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?:\2(?P<year>\d{4}|\d\d))?",
        _year_last,
    ),
    (rf"(?:(?P<step>{STEP}) )?(?P<holiday>{named_days.HOLIDAY}){IN_YEAR}", _holiday),
    (rf"(?P<count>[1-9]) {_WEEKDAY}s (?:from now|hence|(?P<back>ago|back))", _counted_weekday),
    (rf"(?:(?P<nth>[1-5])th )?{_WEEKDAY} (?P<side>after|before) (?P<base>.+)", _weekday_beside),
    (rf"{_WEEKDAY} (?:of |from |in (?=the))?{_PERIOD}", _weekday_in_week),
    (rf"(?P<period>.+?)(?:'s)? (?:on )?{_WEEKDAY}", _weekday_in_week),
    (rf"(?P<day>\d\d?)(?:th|(?= of))(?: day)? (?:of |in )?{_PERIOD}", _day_in_month),
    (r"(?P<period>.+?) (?:on )?the (?P<day>\d\d?)th", _day_in_month),
    (
        rf"(?:(?P<back>[2-9])th (?:to )?(?=last))?{_NTH} (?:day|{_WEEKDAY}) "
        rf"(?:of |in |(?=next |this |last )){_PERIOD}",
        _counted_in_period,
    ),
    (rf"(?:{DAY_PART}) of (?P<base>.+)", lambda found, anchor: day(found["base"], anchor)),
    (rf"(?P<edge>end|start|beginning) of {_PERIOD}", _counted_in_period),
    (r"(?P<length>.+?) (?P<side>from|after|before|on) (?P<base>.+)", _offset_from_day),
    (r"(?P<length>.+?) (?P<base>today|tomorrow|yesterday)", _offset_from_day),
    (r"(?P<length>.+?) (?P<side>ago) (?P<base>today|tomorrow|yesterday)", _offset_from_day),
    (rf"(?P<base>today|tomorrow|{WEEKDAY}) (?P<length>week|fortnight)", _offset_from_day),
    (rf"{_DAY_NAME} (?P<numbered>.+)", _named_twice),
    (rf"(?P<numbered>.+) (?P<name>{WEEKDAY})", _named_twice),
]
_FORMS = [(re.compile(pattern), read) for pattern, read in _PATTERNS]

WORDS = (
    durations.SHIFT_WORDS
    | periods.WORDS
    | vocabulary(
        _DAYS_FROM_TODAY,
        _IGNORED_ENDINGS.pattern,
        [pattern for pattern, _ in _PATTERNS],
        [
            f"{name}{ending}"
            for name in (*_DAYS_FROM_TODAY, *WEEKDAY_NAMES)
            for ending in ("'s", "s")
        ],
    )
)

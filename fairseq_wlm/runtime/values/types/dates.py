"""The grammar of dates. It reads English, with numbers in digits. A week or a month is no date."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

from ....text.numbers.language import language_code
from . import durations
from .figures import vocabulary

# Not the calendar module's, which follow the process's locale.
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = {form: n for n, name in enumerate(WEEKDAYS) for form in (name, name[:3])}
_WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_MONTHS = {form: n for n, name in enumerate(MONTHS.split(), 1) for form in (name, name[:3])}
_MONTHS |= {"sept": 9}
_DAYS_FROM_TODAY = {
    "today": 0,
    "tonight": 0,
    "now": 0,
    "right now": 0,
    "earlier today": 0,
    "later today": 0,
}
_DAYS_FROM_TODAY |= {
    "tomorrow": 1,
    "day after tomorrow": 2,
    "yesterday": -1,
    "day before yesterday": -2,
}
_DAYS_FROM_TODAY |= {"last night": -1, "this morning": 0, "this afternoon": 0, "this evening": 0}
_STEPS = {"this": 0, "the": 0, "next": 1, "last": -1}

_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_DAY = r"(?:the )?(?P<day>\d\d?)(?:th)?"
_MONTH = f"(?:(?P<month>{'|'.join(_MONTHS)})|(?P<months>this|the|next|last) month)"
_YEAR = r"(?: (?:of |in )?(?:(?P<year>[12]\d ?\d\d)|(?P<years>this|next|last) year))?"
_IGNORED_ENDINGS = re.compile(r"(?:'s|(?: in the| at)? (?:morning|afternoon|evening|night))$")
_BY_WEEKDAY = [
    re.compile(
        rf"(?:(?P<which>this coming|this past|this|coming|next|following|last) )?{_WEEKDAY}"
    ),
    re.compile(rf"{_WEEKDAY} (?:of )?(?P<weeks>this|next|last) week"),
    re.compile(rf"(?P<weeks>this|next|last) week (?:on )?{_WEEKDAY}"),
]
_BY_MONTH = [
    re.compile(rf"(?:{_WEEKDAY} )?{_MONTH} {_DAY}{_YEAR}"),
    re.compile(rf"(?:{_WEEKDAY} )?{_DAY}(?: day)?(?: of)? {_MONTH}{_YEAR}"),
    re.compile(rf"(?:{_WEEKDAY} )?(?:the )?(?P<day>\d\d?)th"),
    re.compile(rf"(?P<nth>[1-5]th|last) {_WEEKDAY} (?:of|in) {_MONTH}{_YEAR}"),
    re.compile(rf"(?P<nth>last day|end) of {_MONTH}{_YEAR}"),
]
_FROM_DAY = re.compile(r"(.+?) (from|after|before) (.+)")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d))?")

WORDS = durations.SHIFT_WORDS | vocabulary(
    _DAYS_FROM_TODAY,
    [each.pattern for each in (_IGNORED_ENDINGS, _FROM_DAY, *_BY_WEEKDAY, *_BY_MONTH)],
    [f"{name}'s" for name in (*_DAYS_FROM_TODAY, *WEEKDAYS)],
    "todays tomorrows yesterdays",
)


def day(figures: str, today: date, code: str) -> date | None:
    """The date that `figures` says. An impossible one raises ValueError or OverflowError."""
    for said in (figures, _IGNORED_ENDINGS.sub("", figures), figures.removesuffix("s")):
        if said in _DAYS_FROM_TODAY:
            return today + timedelta(_DAYS_FROM_TODAY[said])
    if counts := durations.shift(figures):
        return _shifted(today, counts)
    said = _IGNORED_ENDINGS.sub("", figures)
    for patterns, resolve in ((_BY_WEEKDAY, _by_weekday), (_BY_MONTH, _by_month)):
        for pattern in patterns:
            if found := pattern.fullmatch(said):
                return resolve(found.groupdict(), today)
    if (found := _FROM_DAY.fullmatch(said)) and (counts := durations.parts(found[1])):
        start = day(found[3].removeprefix("the "), today, code)
        sign = -1 if found[2] == "before" else 1
        return start and _shifted(start, {unit: sign * count for unit, count in counts.items()})
    return _in_digits(said, today, code)


def _shifted(start: date, counts: dict[int, Decimal]) -> date | None:
    months = 12 * counts.get(durations.YEAR, 0) + counts.get(durations.MONTH, 0)
    seconds = sum(unit * count for unit, count in counts.items() if unit < durations.MONTH)
    if months % 1 or seconds % durations.DAY or min(counts) < durations.DAY:
        return None
    year, month = _month_after(start, int(months))
    start = date(year, month, min(start.day, monthrange(year, month)[1]))
    return start + timedelta(seconds=int(seconds))


def _month_after(start: date, months: int) -> tuple[int, int]:
    year, month = divmod(12 * start.year + start.month - 1 + months, 12)
    return year, month + 1


def _by_weekday(said: dict[str, str], today: date) -> date:
    ahead = _WEEKDAYS[said["weekday"]] - today.weekday()
    if said.get("weeks"):
        return today + timedelta(ahead + 7 * _STEPS[said["weeks"]])
    if said["which"] in ("last", "this past"):
        return today - timedelta(-ahead % 7 or 7)
    if ahead == 0 and said["which"] != "this":  # Said on a Monday, `monday` is a week away.
        return today + timedelta(7)
    return today + timedelta(ahead % 7)


def _by_month(said: dict[str, str], today: date) -> date | None:
    weekday, nth = _WEEKDAYS.get(said.get("weekday", "")), said.get("nth")
    is_fixed = said.get("year") or said.get("years") or said.get("months")
    for year, month in _months(said, today):
        days = [date(year, month, each + 1) for each in range(monthrange(year, month)[1])]
        if nth:
            days = [each for each in days if weekday in (None, each.weekday())]
        place = int(said.get("day") or (nth[0] if nth and nth[0].isdigit() else len(days)))
        if 1 <= place <= len(days) and (is_fixed or days[place - 1] >= today):
            # A weekday that contradicts the date means that one of them is wrong.
            return days[place - 1] if weekday in (None, days[place - 1].weekday()) else None
    return None


def _months(said: dict[str, str], today: date) -> Iterator[tuple[int, int]]:
    """The years and months that may be meant, the soonest first."""
    if said.get("months"):
        if not said["year"] and not said["years"]:
            yield _month_after(today, _STEPS[said["months"]])
    elif not said.get("month"):
        yield from (_month_after(today, months) for months in range(3))
    elif said["year"]:
        yield int(said["year"].replace(" ", "")), _MONTHS[said["month"]]
    else:
        # The 29th of February can be eight years away.
        steps = [_STEPS[said["years"]]] if said["years"] else range(9)
        yield from ((today.year + step, _MONTHS[said["month"]]) for step in steps)


def _in_digits(said: str, today: date, code: str) -> date | None:
    if found := _YEAR_FIRST.fullmatch(said):
        return date(int(found[1]), int(found[3]), int(found[4]))
    found = _YEAR_LAST.fullmatch(said)
    if found is None or (not found[4] and found[2] != "/"):  # `3.5` and `3-5` are no dates.
        return None
    month, number = int(found[1]), int(found[3])
    if month > 12 or (number <= 12 and _is_day_first(code)):
        month, number = number, month
    year = found[4] or ""
    if len(year) == 2:  # Within 80 years before now and 20 after, as in Unicode's CLDR.
        year = str(today.year + 20 - (today.year + 20 - int(year)) % 100)
    if not 1 <= month <= 12:
        return None
    name = MONTHS.split()[month - 1]
    return _by_month({"day": str(number), "month": name, "year": year, "years": ""}, today)


@cache
def _is_day_first(code: str) -> bool:
    from babel.dates import get_date_format

    pattern = get_date_format("short", language_code(code)).pattern
    return pattern.find("d") < pattern.find("M")

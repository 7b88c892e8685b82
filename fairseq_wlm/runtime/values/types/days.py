"""The calendar's names and arithmetic, which the grammars of dates and periods share."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from . import durations

# Not the calendar module's, which follow the process's locale.
WEEKDAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
MONTH_NAMES = [
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
]
WEEKDAYS = {form: n for n, name in enumerate(WEEKDAY_NAMES) for form in (name, name[:3])}
WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
MONTHS = {form: n for n, name in enumerate(MONTH_NAMES, 1) for form in (name, name[:3])}
MONTHS |= {"sept": 9}
# How many weeks, months or years from this one.
STEPS = {"this": 0, "current": 0, "this coming": 1, "coming": 1, "upcoming": 1, "next": 1}
STEPS |= {"following": 1, "this past": -1, "past": -1, "last": -1, "previous": -1}

WEEKDAY = "|".join(WEEKDAYS)
MONTH = "|".join(MONTHS)
STEP = "|".join(sorted(STEPS, key=len, reverse=True))
YEAR = r"(?:19|20) ?\d\d"
DAY_PART = "morning|afternoon|evening|night"

_Found = TypeVar("_Found")


class Anchor(NamedTuple):
    """What an incomplete date is completed from."""

    today: date  # What `tomorrow` and `last week` count from.
    origin: date  # Where the search for `friday` or `the 5th` starts. In a range, the other end.
    looks_back: bool
    language: str


class Days(NamedTuple):
    """A run of days, with both ends included."""

    first: date
    last: date


def month_of(day: date, months_later: int = 0) -> Days:
    year, month = divmod(12 * day.year + day.month - 1 + months_later, 12)
    first = date(year, month + 1, 1)
    return Days(first, first.replace(day=monthrange(first.year, first.month)[1]))


def week_of(day: date, weeks_later: int = 0) -> Days:
    """A week runs from Monday to Sunday, as in ISO 8601."""
    monday = day + timedelta(7 * weeks_later - day.weekday())
    return Days(monday, monday + timedelta(6))


def year_of(year: int) -> Days:
    return Days(date(year, 1, 1), date(year, 12, 31))


def each_day(days: Days) -> list[date]:
    return [days.first + timedelta(n) for n in range((days.last - days.first).days + 1)]


def shifted(start: date, counts: durations.Parts) -> date | None:
    """The day that is some days, weeks, months or years from `start`. None for shorter units."""
    if min(counts) < durations.DAY:
        return None
    months = 12 * counts.get(durations.YEAR, 0) + counts.get(durations.MONTH, 0)
    seconds = durations.in_seconds({u: n for u, n in counts.items() if u < durations.MONTH})
    if months % 1 or seconds % durations.DAY:
        raise ValueError("not a whole number of days")
    month = month_of(start, int(months))
    start = month.first.replace(day=min(start.day, month.last.day))
    return start + timedelta(seconds=int(seconds))


def nearest(
    occurrence: Callable[[int], _Found | None], fits: Callable[[_Found], bool], looks_back: bool
) -> _Found:
    """The first occurrence that fits, trying each step from 0, ahead or back."""
    for step in range(9):  # The 29th of February can be eight years away.
        found = occurrence(-step if looks_back else step)
        if found is not None and fits(found):
            return found
    raise ValueError("no such day")

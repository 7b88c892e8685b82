"""The grammar of named runs of days: `last month`, `this weekend`, `the past 3 days` or `2025`."""

import re
from datetime import date, timedelta
from decimal import Decimal

from . import amounts, durations
from .days import (
    MONTH,
    MONTHS,
    STEP,
    STEPS,
    YEAR,
    Anchor,
    Days,
    month_of,
    nearest,
    shifted,
    week_of,
    year_of,
)
from .numerals import vocabulary

_UNIT = "(?P<unit>weekend|week|month|quarter|year)"
IN_YEAR = rf"(?: (?:of |in )?(?:(?P<year>{YEAR})|(?:the )?(?P<years>{STEP}) year))?"
_BY_STEP = re.compile(rf"(?P<step>{STEP}|the)(?: calendar)? {_UNIT}")
_REST = re.compile(rf"(?:rest|remainder) of (?:the|this) {_UNIT}")
# Their dates depend on the hemisphere, the country or the business.
_UNDATED = re.compile(
    rf"(?:{STEP}) (?:spring|summer|autumn|fall|winter|(?:tax|fiscal|financial|school) year)"
)
_TWO_STEPS = re.compile(rf"{_UNIT} (?P<step>after next|before last)")
_TO_DATE = re.compile(rf"(?:this )?{_UNIT} (?:to date|so far)|so far this (?P<also>\w+)")
_ROLLING = re.compile(rf"(?P<step>{STEP}) (?P<length>.+)")
_NAMED_MONTH = re.compile(rf"(?:month of )?(?:(?P<step>{STEP}) )?(?P<month>{MONTH}){IN_YEAR}")
_QUARTER = re.compile(rf"(?:q(?P<short>[1-4])|(?P<nth>[1-4])th quarter)(?: of the year)?{IN_YEAR}")
_PART_OF_MONTH = re.compile(
    r"(?P<nth>[1-4]th|last) (?P<unit>weekend|week) (?:of|in) (?:the (?!month))?(?P<month>.+)"
)

# The hour at which each begins, and that at which it ends, counted on past midnight.
DAY_PARTS = {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24), "tonight": (18, 24)}
DAY_PARTS |= {"night": (18, 30), "overnight": (18, 30)}

WORDS = durations.WORDS | vocabulary(
    [each.pattern for each in (_BY_STEP, _TWO_STEPS, _TO_DATE, _NAMED_MONTH, _PART_OF_MONTH)],
    [each.pattern for each in (_QUARTER, _REST, _UNDATED)],
    [f"{part}s" for part in DAY_PARTS],
)
WORDS |= {"q1", "q2", "q3", "q4"}


def period(figures: str, anchor: Anchor) -> Days | None:
    figures, today = amounts.with_second_as_ordinal(figures).removesuffix("'s"), anchor.today
    if re.fullmatch(YEAR, figures):
        return year_of(int(figures.replace(" ", "")))
    if figures in ("weekend", "the weekend", "this weekend"):
        is_over = anchor.looks_back and today.weekday() < 5
        return calendar_unit("weekend", today, -is_over)
    # `the past month` counts back from today, where `last month` is the calendar's.
    if (found := _BY_STEP.fullmatch(figures)) and (found[1] != "past" or found[2] == "weekend"):
        step = STEPS.get(found["step"], 0)
        if found["unit"] == "weekend" and "coming" in found["step"] and today.weekday() < 5:
            step = 0
        return calendar_unit(found["unit"], today, step)
    if found := _TWO_STEPS.fullmatch(figures):
        return calendar_unit(found["unit"], today, 2 if found["step"] == "after next" else -2)
    if (found := _TO_DATE.fullmatch(figures)) and re.fullmatch(_UNIT, found[1] or found["also"]):
        return Days(calendar_unit(found["unit"] or found["also"], today, 0).first, today)
    if found := _REST.fullmatch(figures):
        days = calendar_unit(found["unit"], today, 0)
        return Days(max(today, days.first), days.last)
    if _UNDATED.fullmatch(figures):
        raise ValueError(figures)
    if found := _NAMED_MONTH.fullmatch(figures):
        return _named_month(found, anchor)
    if found := _QUARTER.fullmatch(figures):
        start = date(year_said(found, today) or today.year, 3 * int(found[1] or found[2]), 1)
        return calendar_unit("quarter", start, 0)
    if found := _PART_OF_MONTH.fullmatch(figures):
        return _part_of_month(found, anchor)
    found = _ROLLING.fullmatch(figures)
    return _rolling(STEPS[found["step"]], found["length"], today) if found else None


def seconds_from_now(figures: str) -> float | None:
    """How far `the next 2 hours` reach, or `the past hour`, which is negative."""
    found = _ROLLING.fullmatch(figures)
    if found is None or re.search("few|several|#", figures):
        return None
    counts = durations.parts("an hour" if found["length"] == "hour" else found["length"])
    if not counts or not STEPS[found["step"]] or min(counts) >= durations.DAY:
        return None
    return STEPS[found["step"]] * float(durations.in_seconds(counts))


def day_part(word: str) -> str | None:
    """The part of the day that a word names, in the singular or as in `mornings`."""
    part = word if word == "nights" else word.removesuffix("s")
    return part if part in DAY_PARTS else None


def is_in_hours(figures: str) -> bool:
    """Whether the figures are a period that is no run of whole days."""
    return bool(day_part(figures) or seconds_from_now(figures))


def year_said(found: re.Match[str], today: date) -> int | None:
    """The year in a match of `IN_YEAR`, if it has one."""
    if found["year"]:
        return int(found["year"].replace(" ", ""))
    return today.year + STEPS[found["years"]] if found["years"] else None


def is_month(days: Days) -> bool:
    return days == month_of(days.first)


def calendar_unit(unit: str, day: date, step: int) -> Days:
    """The week, month or the like that is `step` of them after the one that holds `day`."""
    if unit == "year":
        return year_of(day.year + step)
    if unit == "month":
        return month_of(day, step)
    if unit == "quarter":
        months = 3 * step - (day.month - 1) % 3
        return Days(month_of(day, months).first, month_of(day, months + 2).last)
    week = week_of(day, step)
    return week if unit == "week" else Days(week.last - timedelta(1), week.last)


def _named_month(found: re.Match[str], anchor: Anchor) -> Days:
    number, today = MONTHS[found["month"]], anchor.today
    if year := year_said(found, today):
        return month_of(date(year, number, 1))
    step = STEPS[found["step"]] if found["step"] else 0
    looks_back = step < 0 if step else anchor.looks_back
    # `last march`, said in March, is a year ago.
    origin = month_of(today, step).first if step else anchor.origin
    return nearest(
        occurrence=lambda years: month_of(date(origin.year + years, number, 1)),
        fits=lambda month: month.first <= origin if looks_back else month.last >= origin,
        looks_back=looks_back,
    )


def _part_of_month(found: re.Match[str], anchor: Anchor) -> Days | None:
    """The first week of a month is its first seven days."""
    month = period(found["month"], anchor)
    if month is None or not is_month(month):
        return None
    is_last = found["nth"] == "last"
    first = month.last - timedelta(6) if is_last else month.first
    first += timedelta(0 if is_last else 7 * (int(found["nth"][0]) - 1))
    if found["unit"] == "week":
        return Days(first, first + timedelta(6))
    saturday = first + timedelta((5 - first.weekday()) % 7)
    return Days(saturday, saturday + timedelta(1))


def _rolling(step: int, length: str, today: date) -> Days | None:
    """`the last 30 days` end today, and `the next 2 weeks` begin today."""
    is_one = length in ("week", "fortnight", "month", "year")
    counts = {durations.UNITS[length]: Decimal(1)} if is_one else durations.parts(length)
    if not step or not counts:
        return None
    other = shifted(today, counts if step > 0 else durations.negated(counts))
    if other is None:
        return None
    return Days(today, other - timedelta(1)) if step > 0 else Days(other + timedelta(1), today)

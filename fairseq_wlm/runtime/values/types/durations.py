"""The grammar of durations, and of offsets from now such as `in 2 weeks`."""

import re
from decimal import Decimal

from . import amounts
from .numerals import as_builtin, vocabulary

HOUR = 60 * 60
DAY = 24 * HOUR
WEEK, MONTH, YEAR = 7 * DAY, 30 * DAY, 365 * DAY
UNITS = {
    name: seconds
    for seconds, names in {
        1: "seconds second secs sec s",
        60: "minutes minute mins min m",
        HOUR: "hours hour hrs hr h",
        DAY: "days day nights night",
        WEEK: "weeks week wks",
        2 * WEEK: "fortnights fortnight",
        MONTH: "months month",
        YEAR: "years year yrs",
    }.items()
    for name in names.split()
}
_PART = re.compile(
    rf"(?:and )?(?P<count>.+?)(?: more| extra| additional| fewer| less| whole| full)?"
    r"(?P<working> business| working)?"
    rf" (?P<unit>{'|'.join(UNITS)})(?: and (?P<fraction>{amounts.FRACTION}|0\.\d+)$)?(?: |$)"
)
_OF_A_UNIT = re.compile(r"(?<=\d) of (?:an? )?")  # `1.75 of an hour`
_SMALLER_UNIT = re.compile(r"(?:and )?([0-5]\d)")  # `an hour twenty`
_SHIFT = re.compile(
    r"(?:in|after) (?:about |around |exactly |another )?(?P<ahead>.+?)(?:'s time| time| from now)?"
    r"|(?P<later>.+) (?:from (?:right )?now|later|hence)|(?P<back>.+) (?:ago|back)"
)

WORDS = amounts.WORDS | vocabulary(UNITS, _PART.pattern)
SHIFT_WORDS = WORDS | vocabulary(_SHIFT.pattern, "hour's day's week's month's year's")

Parts = dict[int, Decimal]  # The count of each unit, keyed by the unit's seconds.


def parts(figures: str) -> Parts | None:
    """The parts of a duration. Each unit may be said once."""
    if clock := re.fullmatch(r"(\d\d?):([0-5]\d):([0-5]\d)", figures):
        return dict(zip((HOUR, 60, 1), map(Decimal, clock.groups()), strict=True))
    if figures.startswith("and "):
        return None
    figures = re.sub("^(?=hour and a half)", "an ", _OF_A_UNIT.sub(" ", figures))
    counts: Parts = {}
    place = 0
    while found := _PART.match(figures, place):
        unit, count = UNITS[found["unit"]], amounts.count(found["count"])
        if count is None or count < 0 or unit in counts:
            return None
        if found["working"]:
            raise ValueError("which days are worked depends on the business")
        if found["fraction"]:
            count += amounts.fraction(found["fraction"])
        counts[unit], place = count, found.end()
    is_plain = [*counts] in ([60], [HOUR]) and not sum(counts.values()) % 1
    if is_plain and (rest := _SMALLER_UNIT.fullmatch(figures, place)):
        return counts | {min(counts) // 60: Decimal(rest[1])}
    return counts if counts and place == len(figures) else None


def in_seconds(counts: Parts) -> Decimal:
    # A third of an hour is a repeating decimal, but a whole number of seconds.
    return round(sum((unit * count for unit, count in counts.items()), Decimal(0)), 4)


def duration(figures: str) -> int | float | None:
    """The length in seconds."""
    counts = parts(figures)
    return None if counts is None else as_builtin(in_seconds(counts))


def shift(figures: str) -> Parts | None:
    """An offset from now: the `parts` of `in 2 weeks`, or the negated ones of `3 days ago`."""
    found = _SHIFT.fullmatch(figures)
    counts = found and parts(found["ahead"] or found["later"] or found["back"])
    if not found or not counts:
        return None
    return negated(counts) if found["back"] else counts


def negated(counts: Parts) -> Parts:
    return {unit: -count for unit, count in counts.items()}

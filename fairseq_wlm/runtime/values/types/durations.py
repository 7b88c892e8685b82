"""The grammar of durations. It reads English, with numbers in digits."""

import re
from decimal import Decimal

from . import amounts
from .figures import as_builtin, vocabulary

DAY = 24 * 60 * 60
MONTH, YEAR = 30 * DAY, 365 * DAY
_UNITS = {
    name: seconds
    for seconds, names in {
        1: "seconds second secs sec s",
        60: "minutes minute mins min m",
        60 * 60: "hours hour hrs hr h",
        DAY: "days day nights night",
        7 * DAY: "weeks week wks",
        14 * DAY: "fortnight",
        MONTH: "months month",
        YEAR: "years year yrs",
    }.items()
    for name in names.split()
}
_PART = re.compile(
    rf"(?:and )?(?P<count>.+?)(?: more)? (?P<unit>{'|'.join(_UNITS)})"
    rf"(?: and (?P<fraction>{amounts.FRACTION})$)?(?: |$)"
)
_SHIFT = re.compile(
    r"(?:in|after) (?:about |around )?(?P<ahead>.+?)(?:'s time|s time| time| from now)?"
    r"|(?P<later>.+) (?:from now|later)|(?P<back>.+) ago"
)

WORDS = amounts.WORDS | vocabulary(_UNITS, _PART.pattern)
SHIFT_WORDS = WORDS | vocabulary(_SHIFT.pattern, "hour's week's month's year's")


def parts(figures: str) -> dict[int, Decimal] | None:
    """The count of each unit, keyed by the unit's seconds. Larger units must be said first."""
    if clock := re.fullmatch(r"(\d\d?):([0-5]\d):([0-5]\d)", figures):
        return dict(zip((3600, 60, 1), map(Decimal, clock.groups()), strict=True))
    counts: dict[int, Decimal] = {}
    place = 0
    while found := _PART.match(figures, place):
        unit = _UNITS[found["unit"]]
        count = Decimal(1) if found["count"] in ("a", "an") else amounts.amount(found["count"])
        if count is None or any(unit >= earlier for earlier in counts):
            return None
        counts[unit], place = count + amounts.FRACTIONS.get(found["fraction"], 0), found.end()
    if counts and min(counts) in (60, 3600) and re.fullmatch(r"[0-5]\d", figures[place:]):
        return counts | {min(counts) // 60: Decimal(figures[place:])}  # `an hour twenty`
    return counts if counts and place == len(figures) else None


def duration(figures: str) -> int | float | None:
    """The length in seconds."""
    counts = parts(figures)
    return None if counts is None else as_builtin(Decimal(sum(u * n for u, n in counts.items())))


def shift(figures: str) -> dict[int, Decimal] | None:
    """An offset from now: the `parts` of `in 2 weeks`, or the negated ones of `3 days ago`."""
    found = _SHIFT.fullmatch(figures)
    counts = found and parts(found["ahead"] or found["later"] or found["back"])
    if not found or not counts:
        return None
    return {unit: -count if found["back"] else count for unit, count in counts.items()}

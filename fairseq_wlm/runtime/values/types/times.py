"""The grammar of times of day. A clock may show a time twice a day, so it gives each reading."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from . import durations
from .days import DAY_PART
from .numerals import vocabulary

_NAMED = {"noon": 12, "midday": 12, "noontime": 12, "midnight": 0}
# The hours, of 24, that each part of the day may hold.
HOURS_OF = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(12),
    "afternoon": range(12, 20),
    "evening": range(15, 24),
    "night": (*range(17, 24), *range(6)),
    "tonight": (*range(16, 24), *range(5)),
    **{name: (hour,) for name, hour in _NAMED.items()},
}
# People say PST all year, and mean the zone.
_ZONES = {
    "America/Los_Angeles": "pacific,pst,pdt,pt",
    "America/Denver": "mountain,mst,mdt",
    "America/Chicago": "central,cst,cdt,ct",
    "America/New_York": "eastern,est,edt,et",
    "Europe/London": "uk time",
    "Etc/GMT-1": "bst,british summer time",
    "Europe/Berlin": "central european,cet,cest",
    "UTC": "utc,gmt,zulu,greenwich mean time",
}
_ZONE_OF = {name: zone for zone, names in _ZONES.items() for name in names.split(",")}
_ZONE = rf"(?P<zone>{'|'.join(_ZONE_OF)})(?: standard| daylight| summer)?(?: time)?"
OTHER_ZONE = "_zone"  # The figure for a zone that is named in another language.
# Away from its time, a zone's name must be no ordinary word.
_ZONE_APART = re.compile(
    rf"\b{_ZONE}(?:(?<= time)|(?<=\b[pmceb][sd]t)|(?<=utc)|(?<=gmt)|(?<=cet))\b"
)

_DAY_PART = rf"(?:(?:in the|at) )?(?:early |late )?(am|pm|{DAY_PART}|{'|'.join(_NAMED)})"
_NOT_AFTER_TO = r"(?<! to)(?<! past)(?<! till)(?<! after)(?<! before)"  # `ten to noon`
_WITH_DAY_PARTS = re.compile(
    rf"(?P<clock>.+?)(?: ish)?(?: o'clock)?(?: ish)?"
    rf"(?:{_NOT_AFTER_TO} {_DAY_PART}(?: {_DAY_PART})?)?(?: sharp| ish)?(?: (?:in )?{_ZONE})?"
)
_CLOCK = re.compile(
    r"(?P<hour>\d\d?|#)(?:(?:[:. ]| h )?(?P<minute>\d\d|#)(?::(?P<second>[0-5]\d))?)?"
    r"(?P<exact> hours| h)?"
)
_HOUR = r"(?P<hour>\d\d?|noon|midday|midnight)"
_PAST_OR_TO = re.compile(
    rf"(?:a )?(?P<count>half|quarter|\d\d?) (?:past|after|(?P<before>to|till|before|of)) {_HOUR}"
    r"(?P<exact> h)?"
)
_HALF = re.compile(r"half (?P<hour>\d\d?)")  # In Britain, half past.
_OFFSET = re.compile(r"(?P<length>.+) (?:past|after|(?P<before>to|till|before)) (?P<base>.+)")
_MINUTES = {"half": 30, "quarter": 15}
NOW = ("now", "right now", "just now")

WORDS = durations.SHIFT_WORDS | vocabulary(
    [each.pattern for each in (_WITH_DAY_PARTS, _PAST_OR_TO, _OFFSET)], NOW, "p"
)


class Clock(NamedTuple):
    """A time as it was said."""

    hours: Sequence[int]  # Each hour, of 24, that may be meant.
    offset: float = 0  # Seconds from that hour, which `ten to` makes negative.
    zone: str | None = None
    is_from_now: bool = False  # Whether `offset` counts from now, with no hour.

    def within(self, day_part: str) -> "Clock":
        return self._replace(hours=[hour for hour in self.hours if hour in HOURS_OF[day_part]])

    def readings(self, now: datetime) -> list[time]:
        midnight = datetime(now.year, now.month, now.day)
        starts = [now] if self.is_from_now else [midnight.replace(hour=h) for h in self.hours]
        return [(start + timedelta(seconds=self.offset)).time() for start in starts]


def clock(figures: str) -> Clock | None:
    if figures in NOW:
        return Clock(hours=(), is_from_now=True)
    if counts := durations.shift(figures):
        if min(counts) >= durations.DAY:
            return None
        if abs(durations.in_seconds(counts)) >= durations.DAY:
            raise ValueError("a time alone cannot say which day it is on")
        return Clock(hours=(), offset=float(durations.in_seconds(counts)), is_from_now=True)
    figures = re.sub(r"(?<=\d) p$", " pm", figures)
    found = _WITH_DAY_PARTS.fullmatch(figures)
    result = found and _on_the_clock(found["clock"])
    if not found or not result:
        return None
    parts = [part for part in found.group(2, 3) if part]
    hours = [result.hour]
    if result.hour <= 12 and not result.is_named and (parts or not result.is_exact):
        hours = [result.hour % 12, result.hour % 12 + 12]
    said = Clock(hours=hours, offset=result.offset, zone=_ZONE_OF.get(found["zone"]))
    for part in parts:
        said = said.within(part)
    if not said.hours:
        raise ValueError(figures)  # `15 am`
    return said


class _Face(NamedTuple):
    """What a clock's face shows, with no part of the day."""

    hour: int
    offset: float
    is_exact: bool = False  # Whether it is on the 24-hour clock, as `07:30` and `7 h` are.
    is_named: bool = False


def _on_the_clock(said: str) -> _Face | None:
    if said in _NAMED:
        return _Face(_NAMED[said], 0, is_exact=True, is_named=True)
    if found := _CLOCK.fullmatch(said):
        if found["exact"] == " hours" and not found["minute"]:  # `two hours` is a duration.
            return None
        if found["second"] and said.count(":") == 1:  # `table 4 12:10`
            return None
        hour, minute = int(found["hour"]), int(found["minute"] or 0)
        if hour > 24 or minute > 59 or (hour == 24 and minute):
            if ":" in said:
                raise ValueError(said)
            return None
        is_exact = said[0] == "0" or bool(found["exact"]) or " h " in said
        return _Face(hour % 24, 60 * minute + int(found["second"] or 0), is_exact)
    if (found := _HALF.fullmatch(said)) and 1 <= int(found["hour"]) <= 12:
        return _Face(int(found["hour"]), 60 * _MINUTES["half"])
    if found := _PAST_OR_TO.fullmatch(said):
        minutes = _MINUTES.get(found["count"]) or int(found["count"])
        is_usual = minutes in (5, 10, 15, 20, 25, 30) and (found["before"] != "of" or minutes == 15)
        base = _on_the_clock(found["hour"] + (found["exact"] or ""))
        if base is None or minutes > 59 or not (is_usual or " past " in said):
            return None  # `two to four` is a range, and `a table for two after six` has a count.
        return base._replace(offset=minutes * (-60 if found["before"] else 60))
    found = _OFFSET.fullmatch(said)
    counts = found and durations.parts(found["length"])
    base = _on_the_clock(found["base"]) if found and counts else None
    if not found or not counts or base is None or max(counts) >= durations.DAY:
        return None
    seconds = float(durations.in_seconds(counts))
    return base._replace(offset=base.offset + (-seconds if found["before"] else seconds))


def zones_in(figures: str) -> set[str]:
    """The zones that are plainly named anywhere in some figures."""
    known = {_ZONE_OF[found["zone"]] for found in _ZONE_APART.finditer(figures)}
    return known | {OTHER_ZONE}.intersection(figures.split())


def in_zone(reading: time, zone: str | None, day: date) -> str:
    """The time in ISO 8601, with the zone's offset on that day: `15:00:00-08:00`."""
    moment = datetime.combine(day, reading, ZoneInfo(zone) if zone else None)
    return moment.isoformat(timespec="seconds").partition("T")[2]

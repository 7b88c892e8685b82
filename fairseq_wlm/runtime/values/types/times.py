"""The grammar of times of day. It reads English, with numbers in digits."""

import re
from datetime import datetime, time, timedelta

from . import durations
from .figures import vocabulary

_NAMED = {"noon": 12, "midday": 12, "noontime": 12, "midnight": 0}
# The hours, of 24, that each part of the day may hold.
_DAY_PARTS = {
    "am": range(12),
    "pm": range(12, 24),
    "morning": range(12),
    "afternoon": range(12, 20),
    "evening": range(15, 24),
    "night": (*range(17, 24), *range(6)),
    "tonight": (*range(16, 24), *range(5)),
    **{name: (hour,) for name, hour in _NAMED.items()},
}
_DAY_PART = rf"(?:(?:in the|at|this) )?({'|'.join(_DAY_PARTS)})"
_AFTER = (
    rf"(?:(?<! to)(?<! past)(?<! till)(?<! after)(?<! before) {_DAY_PART})?"  # Not `ten to noon`.
)
_WITH_DAY_PARTS = re.compile(
    rf"(?:{_DAY_PART} (?:at )?)?(.+?)(?: o'clock)?{_AFTER}{_AFTER}(?: sharp)?"
)
_CLOCK = re.compile(r"(\d\d?)(?:(?:[:. ]| and | h )?([0-5]\d)(?::([0-5]\d))?)?( hours)?")
_PAST_OR_TO = re.compile(
    r"(?:a )?(?P<count>half|quarter|\d\d?)(?P<unit> minutes?| mins?)? "
    r"(?:past|after|(?P<before>to|till|til|before)) (?P<hour>\d\d?|noon|midday|midnight)"
)
_MINUTES = {"half": 30, "quarter": 15}

WORDS = durations.SHIFT_WORDS | vocabulary(
    _WITH_DAY_PARTS.pattern, _PAST_OR_TO.pattern, "right clock o p"
)


def time_of_day(figures: str, now: datetime, has_24_hours: bool = False) -> time | None:
    """The time that `figures` says, either by the clock or relative to `now`."""
    if figures in ("now", "right now"):
        return now.time()
    if counts := durations.shift(figures):
        seconds = float(sum(unit * count for unit, count in counts.items()))
        # A time alone cannot say which day it is on.
        return (now + timedelta(seconds=seconds)).time() if abs(seconds) < durations.DAY else None
    found = _WITH_DAY_PARTS.fullmatch(figures)
    if found is None:
        return None
    first, said, *others = found.groups()
    parts = [part for part in (first, *others) if part]
    clock = _clock(said, bool(parts))
    if clock is None:
        return None
    hour, seconds = clock
    hours = [_NAMED[hour] if hour in _NAMED else int(hour)]
    is_exact = hour[0] == "0" or said.endswith("hours") or has_24_hours
    if hour not in _NAMED and 1 <= hours[0] <= 12 and (parts or not is_exact):
        hours = [hours[0] % 12, hours[0] % 12 + 12]
    if hours == [24] and seconds <= 0:
        hours = [0]
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    readings = [
        midnight + timedelta(hours=each, seconds=seconds)
        for each in hours
        if each < 24 and all(each in _DAY_PARTS[part] for part in parts)
    ]
    # With nothing to tell the half of the day, it is the next time that a clock shows it.
    start = now.replace(second=0, microsecond=0)
    soonest = min(readings, key=lambda each: (each - start) % timedelta(days=1), default=None)
    return soonest.time() if soonest else None


def _clock(said: str, has_day_part: bool) -> tuple[str, int] | None:
    """The hour as it was said, and the offset from it in seconds, which `ten to` makes negative."""
    if said in _NAMED:
        return said, 0
    if found := _CLOCK.fullmatch(said):
        if found[4] and not found[2]:  # `two hours` is a duration.
            return None
        return found[1], 60 * int(found[2] or 0) + int(found[3] or 0)
    if found := re.fullmatch(r"(0\d) (?:hundred|100)( hours)?", said):
        return found[1], 0
    found = _PAST_OR_TO.fullmatch(said)
    if found is None:
        return None
    minutes = _MINUTES.get(found["count"]) or int(found["count"])
    if found["before"] and not found["unit"] and found["count"] != "quarter":
        # `two to four` and `five to six pm` are ranges.
        is_rising = found["hour"].isdigit() and minutes < int(found["hour"])
        if minutes not in (5, 10, 20, 25) or (has_day_part and is_rising):
            return None
    return (found["hour"], minutes * (-60 if found["before"] else 60)) if minutes < 60 else None

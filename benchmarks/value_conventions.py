"""Where Duckling or NLU++ reads a phrase by another convention than ours, or mislabels it.

An answer that is not right is counted apart only if it differs from the label in just that way.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)"
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DAY_NUMBER = r"\b\d\d?(?:st|nd|rd|th)?\b"
_DAY = 24 * 60 * 60


def convention_of(
    kind: str, words: str, label: Any, given: Sequence[Any], today: date
) -> str | None:
    """The name of the difference, if our answer for the labelled `words` has one."""
    words = words.lower()
    if re.search(r"\bfew\b", words) and not given:
        return "`a few` is 3"
    if len(given) > 1:
        return None
    ours = given[0] if given else None
    tests: dict[str, Callable[[str, Any, Any], str | None]] = {
        "date": partial(_date, today=today),
        "time": _time,
        "duration": _duration,
        "money": _money,
        "period": _period,
    }
    return tests[kind](words, label, ours) if kind in tests else None


def _date(words: str, label: str, ours: str | None, today: date) -> str | None:
    if ours is None:
        has_both = re.search(_WEEKDAY, words) and re.search(_DAY_NUMBER, words)
        return "a weekday that contradicts its date picks the month or year" if has_both else None
    theirs, own = date.fromisoformat(label), date.fromisoformat(ours)
    if words.startswith("next") and (theirs - own).days == 7:
        return "`next friday` is in next week"
    if re.fullmatch(rf"(?:that )?{_WEEKDAY}\w*", words) and (own - theirs).days == 7:
        return "each end of a range is read alone"
    if not re.search(f"{_MONTH}|{_WEEKDAY}", words) and re.search(r"\d", words):
        is_ahead = own >= today or own.year < today.year  # Or its year was said.
        return "each end of a range is read alone" if own.day == theirs.day and is_ahead else None
    is_same_day = (own.month, own.day) == (theirs.month, theirs.day)
    if is_same_day and theirs.year == today.year and (theirs < today) != (own < today):
        return "a date with no year ignores the tense, and may be just past"
    return None


def _time(words: str, label: str, ours: str | None) -> str | None:
    if ours is None:
        return "an offset in days is a time" if re.search(r"\bdays?\b|fortnight", words) else None
    has_other_half = abs(int(ours[:2]) - int(label[:2])) == 12 and ours[2:] == label[2:]
    if has_other_half and not re.search(r"\d ?[ap]\b|[ap]\.?m\b", words):
        return "an hour with no am or pm is in the other half of the day"
    return None


def _duration(words: str, label: float, ours: float | None) -> str | None:
    if ours is None:
        is_period = re.search("weekend|the night|today", words)
        return "a weekend or a named day is a length" if is_period else None
    if "year" in words and "month" in words:
        return "a year with months is 360 days"
    is_in_days = re.search("hour|minute", words) and "day" not in words and label % _DAY == 0
    return "the label is wrong: 0, or days for minutes" if is_in_days or not label else None


def _money(words: str, label: dict[str, Any], ours: dict[str, Any] | None) -> str | None:
    is_no_code = label["currency"] != label["currency"].upper()
    return "a currency may be a family, such as dinars" if is_no_code and ours is None else None


def _period(words: str, label: dict[str, str], ours: dict[str, str] | None) -> str | None:
    is_part_of_day = re.search("morning|afternoon|night", words) and ours and ours["from"]
    return "a part of the day has other hours" if is_part_of_day else None
